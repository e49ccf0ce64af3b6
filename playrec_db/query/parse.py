"""Parses a caller's seeds and options into a `Request`, without consulting a catalog."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from playrec_db.errors import PlayrecError
from playrec_db.sources.services import find_links, remove_links
from playrec_db.types import (
    MAX_YEAR,
    Constraints,
    Playlist,
    Request,
    RequestKind,
    SeedInput,
    Track,
    TrackRef,
)

if TYPE_CHECKING:
    from playrec_db.methods.base import Method

Seeds: TypeAlias = "str | os.PathLike[str] | Track | TrackRef | Playlist | Iterable[Seeds]"

MAX_PHRASES = 10_000
MAX_PHRASE_LENGTH = 500
MAX_PLAYLIST_LINKS = 5
MAX_BLEND_SIDES = 8
MAX_TRACK_COUNT = 1000
DEFAULT_TRACK_COUNT = 10

_BULLET = re.compile(r"^(?:\d{1,3}[.)]|[-*•])\s")
_QUOTED = re.compile(r'^["“]([^"“”]*)["”]$')
_FILE_NAME = re.compile(
    r"\.(csv|tsv|txt|jsonl?|ndjson|m3u8?|xlsx|xml|[xj]spf|pls|parquet|gz|zip)$", re.IGNORECASE
)
_SINGLE_WORD = re.compile(r"[^\s./\\]+")
_CONNECTIVES = {
    *("-", "a", "and", "but", "by", "for", "from", "in", "like", "no", "of", "songs", "the")
}
# The kinds of link that copying a playlist's rows gives.
_ROW_LINK_KINDS = ("track", "episode", "local")
# Beside a link, a line of only these words is ignored.
_STOP_WORDS = {"", "and", "&", "+", "or", "plus", "please", "pls", "thanks", "this", "for", "like"}


def parse_request(
    kind: RequestKind,
    seeds: Seeds = (),
    *,
    title: str | None = None,
    n: int | str | None = None,
    method: "str | Method | None" = None,
    settings: Mapping[str, float] | None = None,
    constraints: Constraints | None = None,
    among: Sequence[TrackRef] | None = None,
) -> Request:
    """Build a request of `kind` from `seeds`. Only a path object names a file, never a str."""
    items: list[Seeds] = [seeds]
    if isinstance(seeds, Iterable) and not isinstance(seeds, str):
        items = list(seeds)
    if kind is RequestKind.RECOMMEND and _is_unquoted_phrase(items):
        items = [" ".join(map(str, items))]
    inputs = [seed_input for item in items for seed_input in _parse_item(item)]
    if kind is RequestKind.BLEND and not 2 <= len(inputs) <= MAX_BLEND_SIDES:
        raise PlayrecError(
            f"A blend takes 2 to {MAX_BLEND_SIDES} playlists, got {len(inputs)}: give links, "
            "files, or songs and words with a semicolon between the sides."
        )
    if kind is RequestKind.PATH and len(inputs) != 2:
        raise PlayrecError(
            f"A path takes two songs, got {len(inputs)}: put a semicolon between them."
        )
    merged = _merge_inputs(inputs, title)
    if len(merged.phrases) > MAX_PHRASES:
        raise PlayrecError(
            f"Give at most {MAX_PHRASES:,} seeds, got {len(merged.phrases):,}: put them in a file."
        )
    link_count = sum(link.kind not in _ROW_LINK_KINDS for link in merged.links)
    if link_count > MAX_PLAYLIST_LINKS:
        raise PlayrecError(
            f"Give at most {MAX_PLAYLIST_LINKS} playlist links at once, got {link_count}."
        )
    sides = tuple(inputs) if kind in (RequestKind.BLEND, RequestKind.PATH) else (merged,)
    return Request(kind, sides, n, method, settings or {}, constraints or Constraints(), among)


def parse_years(text: str) -> tuple[int, int]:
    """Parse `text`, such as `1999`, `1990-1995`, `2010-` or `80s`, into a first and last year."""
    compact = "".join(text.split()).lower()
    if decade := re.fullmatch(r"['’]?(19|20)?(\d0)['’]?s", compact):
        start = int((decade[1] or ("20" if decade[2] < "30" else "19")) + decade[2])
        return start, start + 9
    span = re.fullmatch(r"(\d{4})?([-–]|\.\.|to)?(\d{4})?", compact)
    if not span or not (span[1] or span[3]):
        raise PlayrecError(f"years must be like 1999, 1990-1995, 2010- or 80s, got “{text[:40]}”.")
    first, last = int(span[1] or 0), int(span[3] or (MAX_YEAR if span[2] else span[1]))
    return min(first, last), max(first, last)


def parse_track_count(n: int | str | None, seed_count: int) -> int:
    """Parse `n`, which is a number of tracks or a percentage of `seed_count`."""
    text = "".join(str(DEFAULT_TRACK_COUNT if n is None else n).split())
    if percentage := re.fullmatch(r"(\d{1,6}(?:\.\d{1,9})?)%", text):
        if not seed_count:
            raise PlayrecError(f"n is {text} of the seed songs, but there are none: give a number.")
        track_count = max(1, math.ceil(float(percentage[1]) * seed_count / 100))
    elif re.fullmatch(r"-?\d{1,9}", text):
        track_count = int(text)
    else:
        raise PlayrecError(
            f"n must be a number such as 20, or a share of the seeds such as 50%, "
            f"got “{text[:40]}”."
        )
    if not 1 <= track_count <= MAX_TRACK_COUNT:
        raise PlayrecError(f"n must be 1 to {MAX_TRACK_COUNT:,} tracks, got {track_count:,}.")
    return track_count


def merge_playlists(playlists: Sequence[Playlist]) -> Playlist:
    """Concatenate the tracks, titles and notes of `playlists`."""
    return Playlist(
        tracks=tuple(track for playlist in playlists for track in playlist.tracks),
        title=", ".join(playlist.title for playlist in playlists if playlist.title) or None,
        notes=tuple(dict.fromkeys(note for playlist in playlists for note in playlist.notes)),
    )


def convert_file_arguments(arguments: Sequence[str]) -> list[str | Path]:
    """Return the command line's `arguments`, with each name of a local file converted to a Path."""
    if _is_unquoted_phrase(arguments):
        return [*arguments]
    seeds: list[str | Path] = []
    for argument in arguments:
        # Path.is_file raises on a name that is too long for a file, as a song's may be.
        if os.path.isfile(os.path.expanduser(argument)):  # noqa: PTH111, PTH113
            seeds.append(Path(argument))
        elif has_file_extension(argument):
            raise PlayrecError(f"There is no file {argument}: check the path.")
        else:
            seeds.append(argument)
    return seeds


def has_file_extension(text: str) -> bool:
    """Return whether `text` ends like a playlist file's name, without accessing the file system."""
    return bool(_FILE_NAME.search(text)) and not find_links(text)


def _is_unquoted_phrase(items: Sequence[Seeds]) -> bool:
    """Return whether `items` are one phrase that a shell split, such as `africa by toto`."""
    words = [item for item in items if isinstance(item, str) and _SINGLE_WORD.fullmatch(item)]
    return len(words) == len(items) and not _CONNECTIVES.isdisjoint(map(str.lower, words))


def _parse_item(item: Seeds) -> Iterator[SeedInput]:
    match item:
        case str():
            for chunk in item.split(";"):
                yield from _parse_text(chunk)
        case os.PathLike():
            yield SeedInput(paths=(Path(item),))
        case Track():
            yield SeedInput(playlist=Playlist((item.reference,)))
        case TrackRef():
            yield SeedInput(playlist=Playlist((item,)))
        case Playlist():
            yield SeedInput(playlist=item)
        case Iterable() if not isinstance(item, bytes):
            yield _merge_inputs([parsed for inner in item for parsed in _parse_item(inner)])
        case _:
            raise PlayrecError(f"A seed must be text, a path or a track, got {item!r:.60}.")


def _parse_text(text: str) -> Iterator[SeedInput]:
    """Yield an input for each playlist link in `text`, and one for its track links and lines."""
    links = find_links(text)
    yield from (SeedInput(links=(link,)) for link in links if link.kind not in _ROW_LINK_KINDS)
    row_links = tuple(link for link in links if link.kind in _ROW_LINK_KINDS)
    lines = map(_clean_line, (remove_links(text) if links else text).splitlines())
    phrases = tuple(
        line for line in lines if line and not (links and {*line.lower().split()} <= _STOP_WORDS)
    )
    if row_links or phrases:
        yield SeedInput(phrases, links=row_links)


def _clean_line(line: str) -> str:
    """Strip the bullet, enclosing quotes and extra whitespace from `line`."""
    # A command line that is not valid UTF-8 reaches Python with surrogates, which JSON rejects.
    words = " ".join(line.encode(errors="replace").decode().split())[:MAX_PHRASE_LENGTH]
    return _QUOTED.sub(r"\1", _BULLET.sub("", words.strip(" ,")))


def _merge_inputs(inputs: Sequence[SeedInput], title: str | None = None) -> SeedInput:
    playlist = merge_playlists([seed_input.playlist for seed_input in inputs])
    return SeedInput(
        tuple(phrase for seed_input in inputs for phrase in seed_input.phrases),
        Playlist(playlist.tracks, title or playlist.title, playlist.notes),
        tuple(link for seed_input in inputs for link in seed_input.links),
        tuple(path for seed_input in inputs for path in seed_input.paths),
    )
