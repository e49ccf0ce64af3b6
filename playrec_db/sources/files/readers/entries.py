"""Extracts artists and titles from the descriptions and paths in media players' playlists.

A single entry is often ambiguous: `Artist - Title` or `Title - Artist`, a track number or the start
of a name. All entries of a playlist share one naming style, which is inferred by majority.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from playrec_db.sources.files import values
from playrec_db.sources.files.columns import normalize_name
from playrec_db.sources.files.documents import Document
from playrec_db.sources.files.layout import Row
from playrec_db.sources.files.names import (
    VERSION,
    has_album_prefixes,
    is_title_first,
    remove_album_prefix,
    split_at_first_dash,
    split_at_last_dash,
)
from playrec_db.sources.files.parsed_file import ParsedFile
from playrec_db.sources.files.readers.records import Record, format_cell
from playrec_db.sources.files.table import read_table

AUDIO_SUFFIX = re.compile(
    r"(?i)\.(mp[234]|m4[apv]|flac|og[ga]|opus|wav|aac|wma|aiff?|ape|wv|mpc|webm)$"
)
# "03 Title", "1-03 Title", "103. Title", "(3) Title", "B2. Title" and "12 - Title" have a number;
# "311 - Amber" has a band.
_NUMBER = re.compile(
    r"(?:\d\d?[-._]\d{2,3}|0\d{1,3})(?:[\s._)-]+)|\d{1,4}[.)]\s+(?:- )?|\d\d? - "
    r"|\d{3,4} - (?=.* - )|[(\[]\d{1,3}[)\]]\s(?:- )?|[A-H]\d\d?\.\s"
)
_POSSIBLE_NUMBER = re.compile(r"\d{1,4}[\s._-]+(?=[^\s._-])")
_NUMBER_IN_A_DESCRIPTION = re.compile(r"\d{1,4}[.)]\s+|0\d - ")
# The track number in `Artist - Album - 03 - Title`, after the artist is removed.
_INFIX_NUMBER = re.compile(r"(?:^| - )\d\d - ")
# A directory for one medium of a release, named after its format.
_DISC = re.compile(
    r"(?i)((enhanced |hybrid |sa|hd)?cd|dis[ck]|dvd|(digital )?medi(a|um)|(\d+.? ?)?vinyl|cassette)"
    r"[ -]?\d\d?"
)
# Root directories of a collection. Only their descendants can be named after an artist.
_ROOT = re.compile(
    r"(?i)(my |itunes )?(music|musik|musique|m[uú]sica|muziek|media|audio|library)|itunes|flac"
    r"|mp3s?|downloads?|desktop|documents|playlists?|albums|singles|songs|tracks"
    r"|srv|var|tmp|data|sdcard|share|.*:.*|\.{1,2}|~"
)
_NO_ARTIST = re.compile(r"(?i)compilations?|various( artists)?|va|unknown( artist)?|soundtracks?")
_SPOTIFY_ROW = re.compile(
    r"(?:spotify:|(?:https?://)?\w+\.spotify\.com/(?:[\w-]+/)?)(?:track|episode|local)[:/][^\s,;]+"
    r"|[0-9A-Za-z]{22}"
)
_HOME_PARENTS = {"home", "users", "volumes", "mnt", "storage", "emulated"}
_HEADER = ["uri", "artist", "title", "album", "mbid", "isrc", "duration_ms", "position"]


@dataclass(slots=True)
class Entry:
    """One item of a media player's playlist. Missing attributes are empty."""

    line_number: int = 0
    # A path, a URL or a Spotify link.
    location: str = ""
    # Such as `Artist - Title`, or just the title.
    description: str = ""
    artist: str = ""
    album: str = ""
    mbid: str = ""
    isrc: str = ""
    duration_ms: str = ""


class _Path(NamedTuple):
    directories: list[str]
    stem: str


class _Style(NamedTuple):
    is_numbered: bool
    # Files are named after their titles alone, so a dash in one is part of the title.
    has_bare_titles: bool
    # iTunes and Apple Music write `Title - Artist`.
    is_title_first: bool
    # Album directories are named `Artist - Album`.
    has_artist_in_album: bool


def parse_xspf_track(track: Record) -> Entry:
    """Return the entry for `track`, a record of XSPF or of its JSON equivalent, JSPF."""
    links = [
        format_cell(link)
        for value in (track.get("location"), track.get("identifier"))
        for link in (value if isinstance(value, list) else [value])
    ]
    return Entry(
        location=next(
            (link for link in links if values.get_uri_type(link)), links[0] if links else ""
        ),
        description=format_cell(track.get("title")),
        artist=format_cell(track.get("creator")),
        album=format_cell(track.get("album")),
        mbid=next((link for link in links if "musicbrainz.org/recording/" in link), ""),
        isrc=next((link[-12:] for link in links if "isrc:" in link), ""),
        duration_ms=format_cell(track.get("duration")),
    )


def read_entries(
    document: Document,
    entries: Iterable[Entry],
    parsed: ParsedFile,
    name: str | None = None,
    row_label: str = "track",
) -> None:
    """Add `entries` to `parsed` as one playlist, called `name` or else after `document`."""
    entry_list = list(islice(entries, document.limits.rows + 1))
    document.check_rows(len(entry_list))
    read_table(document, _build_rows(entry_list), parsed, {}, row_label, name)
    parsed.file_format = "a list"
    parsed.columns.clear()
    parsed.unused_columns.clear()


def _build_rows(entries: Sequence[Entry]) -> Iterator[Row]:
    """Yield a header and a row for each of `entries`, ending in its raw text for rejections."""
    paths = [_parse_path(entry.location) for entry in entries]
    style = _detect_style(entries, paths)
    is_prefixed = has_album_prefixes([entry.description for entry in entries])
    yield 0, [*_HEADER, ""]
    for index, (entry, path) in enumerate(zip(entries, paths, strict=True), 1):
        uri = "" if path.stem or not is_spotify_reference(entry.location) else entry.location
        artist, title = _extract_names(entry, path, style)
        title = title if artist else ""  # Without an artist, it may be a placeholder.
        artist, title, album = remove_album_prefix(artist, title, is_prefixed)
        metadata = [entry.album or album, entry.mbid, entry.isrc, entry.duration_ms]
        text = f"{entry.description} {entry.location}".strip()
        yield entry.line_number or index, [uri, artist, title, *metadata, str(index), text]


def is_spotify_reference(word: str) -> bool:
    """Return whether `word` is a Spotify URI, link or bare id of a playlist item."""
    return bool(_SPOTIFY_ROW.fullmatch(word))


def _parse_path(location: str) -> _Path:
    """Return the stem of `location`, and the directories that may name its artist and album."""
    if not (suffix := AUDIO_SUFFIX.search(location)):
        return _Path([], "")
    location = location[: suffix.start()]
    if "://" in location or (" " not in location and re.search(r"%[2-9A-F][0-9A-F]", location)):
        location = unquote(location)
    # macOS stores names in decomposed form (NFD).
    *directories, stem = re.split(r"[\\/]", unicodedata.normalize("NFC", location))
    if re.match(r"https?:", location):
        directories = []
    start = 0
    for index, directory in enumerate(directories):
        if directory.lower() in _HOME_PARENTS and index <= start:
            start = index + 2
        elif not directory or (
            _ROOT.fullmatch(directory) and (index < len(directories) - 1 or index <= start)
        ):
            start = index + 1
    directories = [
        _restore_spaces(directory)
        for directory in directories[start:]
        if not _DISC.fullmatch(directory)
    ]
    return _Path(directories, _restore_spaces(stem))


def _restore_spaces(name: str) -> str:
    return name if " " in name else name.replace("_", " ")


def _detect_style(entries: Sequence[Entry], paths: Sequence[_Path]) -> _Style:
    stems = [path.stem for path in paths if path.stem]
    is_numbered = 2 * sum(bool(_POSSIBLE_NUMBER.match(stem)) for stem in stems) > len(
        stems
    ) and any(_NUMBER.match(stem) or not split_at_first_dash(stem) for stem in stems)
    titles = [_strip_track_number(path.stem, is_numbered) for path in paths]
    dashed_count = sum(bool(split_at_first_dash(title)) for title in titles)
    title_first_score = sum(map(_score_title_first, entries, paths, titles))
    if not stems:
        title_first_score = is_title_first([entry.description for entry in entries])
    albums = {path.directories[-1] for path in paths if path.directories}
    artist_album_count = sum(bool(split_at_first_dash(album)) for album in albums)
    return _Style(
        is_numbered,
        2 * dashed_count <= len(stems),
        title_first_score > 0,
        2 * artist_album_count > len(albums),
    )


def _strip_track_number(stem: str, is_numbered: bool) -> str:
    match = _NUMBER.match(stem) or (is_numbered and _POSSIBLE_NUMBER.match(stem))
    if not match or not (rest := stem[match.end() :]):
        return stem
    # Among files with no numbers, "41 - Bent" is by a band called 41.
    is_band = (
        not is_numbered
        and stem[0] != "0"
        and split_at_first_dash(stem)
        and not split_at_first_dash(rest)
    )
    return stem if is_band else rest


def _score_title_first(entry: Entry, path: _Path, stem: str) -> int:
    """Score the evidence in `path` that `entry` is `Title - Artist`; negative for the reverse."""
    if not stem or not (names := split_at_first_dash(entry.description)):
        return 0
    first, last = normalize_name(names[0]), normalize_name(split_at_last_dash(entry.description)[1])
    directories, stem = set(map(normalize_name, path.directories)), normalize_name(stem)
    if stem == normalize_name(entry.description):
        return (last in directories) - (first in directories)
    return (
        2 * ((stem == first) - (stem == normalize_name(names[1])))
        + (last in directories)
        - (first in directories)
    )


def _extract_names(entry: Entry, path: _Path, style: _Style) -> tuple[str, str]:
    """Return the artist and title of `entry` at `path`, given `style`. Either may be empty."""
    stem, description = _strip_track_number(path.stem, style.is_numbered), entry.description.strip()
    if entry.artist:
        names = split_at_first_dash(description or stem)
        is_repeated = names and normalize_name(names[0]) == normalize_name(entry.artist)
        return entry.artist, names[1] if names and is_repeated else description or stem
    # A player that found no tags describes a track by its file's name.
    if (
        path.stem
        and _restore_spaces(AUDIO_SUFFIX.sub("", description)) == path.stem
        and not style.is_title_first
    ):
        description = ""
    elif number := _NUMBER_IN_A_DESCRIPTION.match(description):
        description = description[number.end() :]
    directory_artist, text = _get_directory_artist(path.directories, style), description or stem
    stem_names = split_at_first_dash(stem) if normalize_name(stem) != normalize_name(text) else None
    if stem_names and normalize_name(text) in map(
        normalize_name, stem_names
    ):  # The description is the title alone.
        return stem_names[normalize_name(text) == normalize_name(stem_names[0])], text
    if not (names := split_at_first_dash(text)):
        return stem_names[0] if stem_names else directory_artist, text
    if description and style.is_title_first:
        return split_at_last_dash(description)[::-1]
    is_file_name = normalize_name(text) == normalize_name(stem)
    is_title = style.has_bare_titles or VERSION.fullmatch(names[1])
    is_artist_first = normalize_name(names[0]) in map(
        normalize_name, [directory_artist, *path.directories[:-1]]
    )
    if is_file_name and is_title and directory_artist and not is_artist_first:
        return directory_artist, text
    if is_file_name and (match := _INFIX_NUMBER.search(names[1])):
        return names[0], names[1][match.end() :]
    return names


def _get_directory_artist(directories: Sequence[str], style: _Style) -> str:
    """Return the artist in `directories` that end in `Artist/Album` or `Artist - Album`."""
    names = (
        split_at_first_dash(directories[-1]) if directories and style.has_artist_in_album else None
    )
    if names and not re.search(r"\d{4}", names[0]):
        artist = names[0]
    else:
        artist = directories[-2] if len(directories) > 1 else ""
    return "" if _NO_ARTIST.fullmatch(artist) else artist
