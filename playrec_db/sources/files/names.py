"""Splits `Artist - Title` descriptions, and cells that credit several artists."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from playrec_db.sources.files import values

# In order of preference: a long dash without spaces may also be part of a name.
_DASHES = (re.compile(r"\s[-–—]\s"), re.compile("[–—]"))
# What follows the dash in "Africa - 2018 Remaster". A title would have it in brackets.
VERSION = re.compile(
    r"(?i)(live (at|in|from) |from [_\"]).*"
    r"|[^(\[-]{0,60}\b((re)?mix|remaster(ed)?|edit|version|acoustic"
    r"|instrumental|mono|stereo|demo)( \d{4})?|live"
)
# `[Album #03] Title`, with ` // Artist` after it on a compilation.
_ALBUM_PREFIX = re.compile(r"\[(?:(.{1,300}?) )??(?:CD\d+ )?#\d+\] (.{1,500}?)(?: // (.{1,500}))?")
_UNNUMBERED_ALBUM_PREFIX = re.compile(r"\[([^\]]+)\] (.{1,500}?)(?: // (.{1,500}))?")
_ALBUM_SUFFIX = re.compile(r"(?<=\S) \(((?:[^()]|\([^()]*\))*+)\)$")
_NOT_AN_ALBUM = re.compile(r"(?i)(feat|ft|with|official|lyrics?|audio|clean|dirty|explicit)\b|\d+$")
_MIN_REPEATED_ARTISTS = 3
_MIN_ALBUM_COUNT = 3
_MIN_ALBUM_SUFFIX_SHARE = 0.95
_UNSPACED_COMMA = re.compile(r"(?<![\d\\]),(?=\S)|(?<=\d),(?=[^\s\d])")
_SPACED_COMMA = re.compile(r"(?<!\\),\s+(?![JS]r\b|Inc\b)")
_NAME_WITH_COMMAS = re.compile(r"(?i)tyler, the creator|\w+(, \w+)+,? (&|and) \w+(?=,|$)")


def split_at_first_dash(text: str) -> tuple[str, str] | None:
    """Return the parts of `text` before and after its first dash, or None if it has none."""
    for dash in _DASHES:
        first, *rest = (part.strip() for part in dash.split(text, maxsplit=1))
        if first and any(rest):
            return first, rest[0]
    return None


def split_at_last_dash(text: str) -> tuple[str, str]:
    """Return the parts of `text` before and after its last dash; with no dash, `text` and ""."""
    last, first = split_at_first_dash(text[::-1]) or ("", text[::-1])
    return first[::-1], last[::-1]


def has_album_prefixes(descriptions: Sequence[str]) -> bool:
    """Return whether most of `descriptions` are `Artist - [Album] Title`."""
    prefixed_count = sum(" - [" in text for text in descriptions)
    return prefixed_count >= max(_MIN_ALBUM_COUNT, len(descriptions) / 2)


def remove_album_prefix(artist: str, title: str, is_expected: bool) -> tuple[str, str, str]:
    """Return the artist, title and album, where `title` may start with `[Album #03]`.

    Unless `is_expected`, brackets without a track number are part of the title.
    """
    match = _ALBUM_PREFIX.fullmatch(title)
    if match := match or (_UNNUMBERED_ALBUM_PREFIX.fullmatch(title) if is_expected else None):
        return match[3] or artist, match[2], match[1] or ""
    return artist, title, ""


def is_title_first(descriptions: Sequence[str]) -> bool:
    """Return whether `descriptions` are `Title - Artist`, since artists repeat more than titles."""
    pairs = [pair for pair in map(split_at_first_dash, set(descriptions)) if pair]
    first_names = Counter(first for first, _ in pairs)
    last_names = Counter(last for _, last in pairs if not VERSION.fullmatch(last))
    first_count, last_count = (
        sum(count > 1 for count in names.values()) for names in (first_names, last_names)
    )
    return last_count >= _MIN_REPEATED_ARTISTS * (first_count + 1)


@dataclass(frozen=True)
class DescriptionFormat:
    """The format shared by all cells of an `Artist - Title` column."""

    is_title_first: bool
    # `Artist - Title (Album)`.
    has_album_suffix: bool
    has_album_prefix: bool

    @classmethod
    def detect(cls, descriptions: Sequence[str]) -> "DescriptionFormat":
        """Infer the format from a sample of `descriptions`."""
        dashed = [text for text in set(descriptions) if split_at_first_dash(text)]
        suffixes = [match[1] for match in map(_ALBUM_SUFFIX.search, dashed) if match]
        album_count = sum(
            not (VERSION.fullmatch(suffix) or _NOT_AN_ALBUM.match(suffix)) for suffix in suffixes
        )
        has_album_suffix = len(suffixes) >= max(
            _MIN_ALBUM_COUNT, _MIN_ALBUM_SUFFIX_SHARE * len(dashed)
        ) and 2 * album_count > len(suffixes)
        return cls(is_title_first(dashed), has_album_suffix, has_album_prefixes(dashed))

    def split(self, text: str) -> tuple[str, str, str]:
        """Return the artist, title and album in `text`, each empty if it is missing."""
        album = ""
        if self.has_album_suffix and (match := _ALBUM_SUFFIX.search(text)):
            text, album = text[: match.start()], match[1]
        # Exporters format a missing artist as `null`; the tag after it may still hold both names.
        text = text.removeprefix("null - ")
        if not (names := split_at_first_dash(text)):
            return "", text, album
        artist, title, prefix = remove_album_prefix(
            *(split_at_last_dash(text)[::-1] if self.is_title_first else names),
            self.has_album_prefix,
        )
        return artist, title, album or prefix


@lru_cache(maxsize=65536)
def split_artists(cell: str, is_list: bool, id_count: int) -> tuple[tuple[str, ...], bool]:
    """Return the artists in `cell`, lead first, and whether the split is ambiguous.

    A comma may be part of a name, as in "Earth, Wind & Fire". `is_list` is whether the header name
    is a plural; `id_count` is the number of artist ids in the row, or 0 if unknown.
    """
    if (items := values.parse_list(cell)) is not None:
        return items, False
    if id_count == 1:
        return _clean_names([cell]), False
    if ";" in cell:
        return _clean_names(cell.split(";")), False
    if "," not in cell:
        return _clean_names([cell]), False
    if not is_list and not id_count:
        return _clean_names([cell]), True
    if _UNSPACED_COMMA.search(cell):
        return _clean_names(_UNSPACED_COMMA.split(cell)), False
    parts = _SPACED_COMMA.split(cell)
    if len(parts) == id_count or "\\," in cell:
        return _clean_names(parts), False
    if lead_artist := _NAME_WITH_COMMAS.match(cell):
        parts = [lead_artist[0], *_SPACED_COMMA.split(cell[lead_artist.end() :])]
    return _clean_names(parts), True


def _clean_names(parts: list[str]) -> tuple[str, ...]:
    return tuple(filter(None, (part.replace("\\,", ",").strip() for part in parts)))
