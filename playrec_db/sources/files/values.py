"""Cell parsers. Each returns None for a missing value, and raises ValueError for an invalid one."""

import ast
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from playrec_db.sources.files.times import MONTHS, parse_datetime

_Value = TypeVar("_Value")

# Never applied to a name: there is a band called NA, and a song called Null.
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "undefined", "-", "\\n"})
_PITCHES = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
_ACCIDENTALS = {"": 0, "#": 1, "♯": 1, "b": -1, "♭": -1}
_TRUE_VALUES = ("true", "t", "yes", "y", "1", "1.0", "1,0", "explicit", "wahr", "vrai", "verdadero")
_FALSE_VALUES = ("false", "f", "no", "n", "0", "0.0", "0,0", "clean", "falsch", "faux", "falso")
# Audioscrobbler's ratings: listened and skipped.
SKIP_RATINGS = {"L": False, "S": True}
_UNIT_SUFFIX = re.compile(r"(?i)(?:bpm|db|ms)$")
_DIGITS = str.maketrans(",−", ".-", "'")
_KEY = re.compile(r"([a-g])([#♯b♭]?)(?: ?/ ?[a-g][#♯b♭])? ?(?:(m|min|minor)|maj|major)?")
# The wheel that DJs use: 8B is C major, 8A is A minor, and each step is a fifth.
_CAMELOT = re.compile(r"(0?[1-9]|1[0-2])([ab])")
_URI = re.compile(
    r"(?:spotify:|(?:https?://)?\w+\.spotify\.com/(?:intl-[\w-]+/)?)([a-z]+)[:/][0-9A-Za-z]+"
    r"(?:\?\S*|(?:[,;] ?spotify:artist:[0-9A-Za-z]+)*)"
)


def parse_name(cell: str) -> str | None:
    """Return `cell` stripped and normalized to NFC, or None if it is empty."""
    # macOS stores names in decomposed form (NFD).
    text = (
        unicodedata.normalize("NFC", cell)
        .replace("\N{NO-BREAK SPACE}", " ")
        .replace("\0", "")
        .strip()
    )
    # Remove the apostrophe with which an exporter escapes a formula, as in '=LOVE.
    return (text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text) or None


def parse_list(cell: str) -> tuple[str, ...] | None:
    """Return the strings in `cell` if it is a Python or JSON list, else None."""
    if not cell.startswith(("['", '["', "[]")):
        return None
    try:
        items = ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    # An escape sequence can produce a lone surrogate, which cannot be encoded.
    texts = (item.encode(errors="ignore").decode() for item in items if isinstance(item, str))
    return tuple(filter(None, map(str.strip, texts)))


def build_uri_parser(uri_type: str) -> Callable[[str], str | None]:
    """Return a parser of the first Spotify URI, link or bare id of `uri_type` in a cell."""
    pattern = re.compile(
        rf"""[\['" ]*+(?:(?i:spotify:(?:user:[^:]+:)?{uri_type}:|"""
        rf"""\S{{0,60}}spotify\.com/(?:[\w-]+/){{0,4}}{uri_type}/)"""
        r"([0-9A-Za-z]+)|([0-9A-Za-z]{22})(?![\w-]))"
    )

    def parse(cell: str) -> str | None:
        if match := pattern.match(cell):
            return f"spotify:{uri_type}:{match[1] or match[2]}"
        _reject_unless_missing(cell, f"not a Spotify {uri_type} id")
        return None

    return parse


parse_track_uri = build_uri_parser("track")
_parse_playlist_uri = build_uri_parser("playlist")
_parse_artist_uri = build_uri_parser("artist")


def get_uri_type(cell: str) -> str | None:
    """Return the type, such as "track", if `cell` is a Spotify URI, link or artist URI list."""
    return match[1] if (match := _URI.fullmatch(cell)) else None


def parse_artist_uris(cell: str) -> tuple[str | None, ...]:
    """Return a URI for each item listed in `cell`, or None where the item is invalid."""
    return tuple(try_parse(_parse_artist_uri, part.strip()) for part in re.split("[,;]", cell))


def parse_playlist_id(cell: str) -> str | None:
    """Return a Spotify id in `cell` as a URI, which is stable across sources; else its text."""
    try:
        return _parse_playlist_uri(cell) or parse_name(cell)
    except ValueError:
        return cell


def build_float_parser(
    min_value: float, max_value: float, sentinel: float | None = None
) -> Callable[[str], float | None]:
    """Return a parser of numbers from `min_value` to `max_value`; `sentinel` parses as None."""

    def parse(cell: str) -> float | None:
        try:
            value = float(cell)
        except ValueError:
            try:
                value = float(
                    _UNIT_SUFFIX.sub("", unicodedata.normalize("NFKC", cell)).translate(_DIGITS)
                )
            except ValueError:
                _reject_unless_missing(cell, "not a number")
                return None
        if value == sentinel:
            return None
        if min_value <= value <= max_value:
            return value
        _reject_unless_missing(cell, f"outside {min_value:,} to {max_value:,}")
        return None

    return parse


def build_int_parser(
    min_value: int, max_value: int, sentinel: int | None = None
) -> Callable[[str], int | None]:
    """Return a parser of integers from `min_value` to `max_value`; `sentinel` parses as None."""
    parse_number = build_float_parser(min_value, max_value, sentinel)

    def parse(cell: str) -> int | None:
        if max_value >= 1000 and re.fullmatch(r"[1-9]\d{0,2}([.,'’\s]\d{3})+", cell):
            cell = re.sub(r"\D", "", cell)
        value = parse_number(cell)
        if value is not None and not value.is_integer():
            raise ValueError("not a whole number")
        return None if value is None else int(value)

    return parse


parse_count = build_int_parser(0, 2_000_000_000)
_parse_milliseconds = build_int_parser(1, 2_000_000_000, sentinel=0)
_parse_float_seconds = build_float_parser(0, 2_000_000, sentinel=0)
_parse_float_percent = build_float_parser(0, 100)
_parse_pitch_class = build_int_parser(0, 11, sentinel=-1)
_parse_beats = build_int_parser(1, 12, sentinel=0)
_parse_bit = build_int_parser(0, 1, sentinel=-1)


def parse_duration(cell: str) -> int | None:
    """Return `cell` in milliseconds. It may be like `185000`, `3:05`, `1:03:05` or `185s`."""
    if match := re.fullmatch(r"(?:(\d\d?):)?(\d{1,3}):([0-5]\d)(?:\.\d+)?", cell):
        hours, minutes, second_count = (int(part or 0) for part in match.groups())
        if hours and not second_count:  # A spreadsheet converts 3:05 to 03:05:00.
            hours, minutes, second_count = 0, hours, minutes
        return ((hours * 60 + minutes) * 60 + second_count) * 1000 or None
    return parse_seconds(cell) if re.fullmatch(r"\d+ ?s", cell) else _parse_milliseconds(cell)


def parse_seconds(cell: str) -> int | None:
    """Return the duration in `cell`, which is in seconds, as milliseconds."""
    if ":" in cell:
        return parse_duration(cell)
    value = _parse_float_seconds(cell.removesuffix("s"))
    return None if value is None else round(value * 1000)


def parse_percentage(cell: str) -> float | None:
    """Return the percentage in `cell` as a fraction."""
    value = _parse_float_percent(cell.removesuffix("%"))
    return None if value is None else value / 100


@lru_cache(maxsize=256)
def parse_key(cell: str) -> int | None:
    """Return the pitch class of `cell`: a key name, a Camelot code or a number."""
    if match := _KEY.fullmatch(cell.lower()):
        return (_PITCHES[match[1]] + _ACCIDENTALS[match[2]]) % 12
    if match := _CAMELOT.fullmatch(cell.lower()):
        return (_PITCHES["a" if match[2] == "a" else "c"] + 7 * (int(match[1]) - 8)) % 12
    return _parse_pitch_class(cell)


@lru_cache(maxsize=256)
def parse_key_mode(cell: str) -> int | None:
    """Return 1 if `cell` names a major key, 0 if a minor key, else None."""
    if match := _KEY.fullmatch(cell.lower()):
        return 0 if match[3] else 1
    match = _CAMELOT.fullmatch(cell.lower())
    return int(match[2] == "b") if match else None


@lru_cache(maxsize=256)
def parse_mode(cell: str) -> int | None:
    """Return 1 if `cell` is major and 0 if it is minor, as a word or a number."""
    words = {"major": 1, "minor": 0}
    return words[cell.lower()] if cell.lower() in words else _parse_bit(cell)


@lru_cache(maxsize=256)
def parse_time_signature(cell: str) -> int | None:
    """Return the beats per bar in `cell`: `3`, `3/4`, or Excel's date for it, such as `03-Apr`."""
    text = re.sub(r"^\d{4}-| 00:00:00$", "", cell.lower())
    match = re.fullmatch(r"(\d\d?|[a-z]{3})[-/](\d\d?|[a-z]{3})", text)
    if match and all(part.isdigit() or part in MONTHS for part in match.groups()):
        first, second = (
            int(part) if part.isdigit() else MONTHS.index(part) + 1 for part in match.groups()
        )
        # A date may have swapped the two, but the beat is always Spotify's quarter note.
        is_swapped = first == 4 and not re.fullmatch(r"\d/\d", text)
        return _parse_beats(str(second if is_swapped else first))
    return _parse_beats(cell)


def parse_boolean(cell: str) -> bool | None:
    """Return the boolean in `cell`, in any of several languages."""
    word = cell.lower()
    if word in _TRUE_VALUES or word in _FALSE_VALUES:
        return word in _TRUE_VALUES
    _reject_unless_missing(cell, "neither true nor false")
    return None


def parse_skip_flag(cell: str) -> bool | None:
    """Return whether `cell`, a boolean or one of `SKIP_RATINGS`, marks a play as skipped."""
    return SKIP_RATINGS[cell] if cell in SKIP_RATINGS else parse_boolean(cell)


def parse_year(cell: str) -> int | None:
    """Return the year of the date in `cell`, whatever the order of its parts."""
    if match := re.search(r"(?<!\d)(1[89]\d\d|20\d\d)(?=[01]\d[0-3]\d\b|\D|$)", cell):
        return int(match[1])
    if len(cell) == 5 and (date := parse_datetime(cell)):  # A spreadsheet's serial date.
        return date.year
    _reject_unless_missing(cell.strip("0-"), "has no four-digit year")  # Spotify writes 0000.
    return None


@lru_cache(maxsize=4096)
def parse_genres(cell: str) -> tuple[str, ...] | None:
    """Return the distinct genres in `cell`, sorted and in lower case."""
    items = parse_list(cell)
    words = (word.strip().lower() for word in (re.split("[,;|]", cell) if items is None else items))
    return tuple(sorted(set(words) - MISSING)) or None


def parse_isrc(cell: str) -> str | None:
    """Return the ISRC in `cell`, in upper case and without hyphens."""
    code = cell.upper().replace("-", "")
    # Twelve digits are an album's barcode.
    if re.fullmatch(r"[A-Z0-9]{5}\d{7}", code) and not code.isdigit():
        return code
    _reject_unless_missing(cell, "not an ISRC")
    return None


def parse_strict_isrc(cell: str) -> str | None:
    """Parse `cell` as an ISRC only if it starts with a country code, unlike a barcode."""
    return parse_isrc(cell) if cell[:2].isalpha() and cell.isupper() else None


def parse_mbid(cell: str) -> str | None:
    """Return the MusicBrainz id in `cell`, which may be a link."""
    if match := re.search(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", cell.lower()):
        return match[0]
    _reject_unless_missing(cell, "not a MusicBrainz id")
    return None


def try_parse(parse: Callable[[str], _Value], cell: str) -> _Value | None:
    """Return `parse(cell)`, or None if it raises ValueError."""
    try:
        return parse(cell)
    except ValueError:
        return None


def build_rejecting_parser(reason: str) -> Callable[[str], None]:
    """Return a parser that raises ValueError with `reason` for every value that is not missing."""
    return lambda cell: _reject_unless_missing(cell, reason)


def _reject_unless_missing(cell: str, reason: str) -> None:
    if cell.lower() not in MISSING:
        raise ValueError(reason)
