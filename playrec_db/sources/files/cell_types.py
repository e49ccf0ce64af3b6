"""Classifies cells and columns by their values."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import islice

from playrec_db.sources.files import times, values
from playrec_db.sources.files.names import split_at_first_dash
from playrec_db.sources.files.parsed_file import SPOKEN_WORD_REASON

BARE_ID = re.compile(r"[0-7][0-9A-Za-z]{21}")
MUSIC_TYPES = frozenset({"audio", "track", "song", "music"})
FILM_REASON = "is a film or a show"
# Values of a media type or preference column that exclude their row, with the reason.
EXCLUDED_VALUES = (
    dict.fromkeys(
        ("movie", "episode", "show", "tvchannel", "trailer", "clip", "photo"), FILM_REASON
    )
    | dict.fromkeys(("podcast", "audiobook", "book"), SPOKEN_WORD_REASON)
    | dict.fromkeys(("dislike", "disliked", "hate", "ban", "thumbs down"), "is disliked")
)
_NUMBER = re.compile(r"[-+#]?\d[\d.,]*%?|\d{1,3}(:\d\d){1,2}")
# A number of five or eight digits parses as a date, but is more often a count or an id. With a
# long fraction, one of five is a spreadsheet's timestamp.
_SHORT_NUMBER = re.compile(r"(?![34]\d{4}[.,]\d{4})\d{1,8}([.,]\d+)?")
_OTHER_ID = re.compile(r"(?i)[0-9a-f-]{24,}|[a-z]+_\d{3,}|\w+://\S+|[a-z]{2}\w{3}\d{7}|true|false")
_TYPE_SAMPLE_SIZE = 20
_DESCRIPTION_SAMPLE_SIZE = 100
_MIN_DASHED_SHARE = 0.8


class CellType(StrEnum):
    """A cell's type, as one letter, so that a regular expression can match a row's types."""

    EMPTY = "e"
    TEXT = "s"
    NUMBER = "n"
    TIMESTAMP = "t"
    DATE = "d"
    CLOCK = "c"
    SPOTIFY_ID = "i"
    OTHER_ID = "x"
    # Audioscrobbler's rating: L for listened, S for skipped.
    SKIP_FLAG = "f"
    MEDIA_TYPE = "m"


def classify_cell(cell: str) -> CellType:
    """Return the type of `cell`."""
    if (cell := cell.strip()).lower() in values.MISSING:
        return CellType.EMPTY
    if cell in values.SKIP_RATINGS:
        return CellType.SKIP_FLAG
    if cell.lower() in MUSIC_TYPES or cell.lower() in EXCLUDED_VALUES:
        return CellType.MEDIA_TYPE
    if values.get_uri_type(cell) == "track" or BARE_ID.fullmatch(cell):
        return CellType.SPOTIFY_ID
    if not any(map(str.isdigit, cell)):  # The most common case, and parsing times is slow.
        return CellType.OTHER_ID if _OTHER_ID.fullmatch(cell) else CellType.TEXT
    if times.match_time_of_day(cell):
        return CellType.CLOCK
    if not _SHORT_NUMBER.fullmatch(cell) and times.parse_play_time(cell):
        return (
            CellType.TIMESTAMP if times.parse_play_timestamp(cell) or ":" in cell else CellType.DATE
        )
    if _NUMBER.fullmatch(cell):
        return CellType.NUMBER
    return CellType.OTHER_ID if _OTHER_ID.fullmatch(cell) else CellType.TEXT


def classify_column(cells: Iterable[str]) -> CellType:
    """Return the most common type among the first `cells` that are not empty."""
    counts = Counter(map(classify_cell, islice(filter(None, cells), _TYPE_SAMPLE_SIZE)))
    del counts[CellType.EMPTY]
    return max(
        counts,
        key=lambda cell_type: (counts[cell_type], cell_type is CellType.TEXT),
        default=CellType.EMPTY,
    )


def is_description_column(cells: Sequence[str]) -> bool:
    """Return whether nearly all of `cells` have the form `Artist - Title`."""
    dashed_count = sum(
        classify_cell(names[1]) not in (CellType.CLOCK, CellType.DATE)
        for cell in cells[:_DESCRIPTION_SAMPLE_SIZE]
        if (names := split_at_first_dash(cell))
    )
    return dashed_count >= max(1, _MIN_DASHED_SHARE * len(cells[:_DESCRIPTION_SAMPLE_SIZE]))
