"""Assigns fields to columns whose header is not a known name, from their values."""

import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise
from statistics import median_low
from typing import TYPE_CHECKING

from playrec_db.sources.files import times, values
from playrec_db.sources.files.cell_types import (
    EXCLUDED_VALUES,
    MUSIC_TYPES,
    CellType,
    classify_column,
    is_description_column,
)

if TYPE_CHECKING:
    from playrec_db.sources.files.layout import Layout

# YouTube appends this to the artist in the name of a channel that it generates for songs.
TOPIC_SUFFIX = " - Topic"
# All patterns match normalized header names: lower case, with no spaces or punctuation.
TRACK_DESCRIPTION = re.compile(
    r"(artist(and)?)?(track|song)s?(name|title|description|info|played)?|artist(and)?title"
)
# Web pages and episodes have such columns too, with a dash in most cells.
ANY_DESCRIPTION = re.compile(r"(item|stream|video)?(title|name|description)|nowplaying")
_MEDIA_TYPE = re.compile(r"(media|item|product|content)?(type|kind)")
_PREFERENCE = re.compile(r"preference|feedback|rating|like(status|rating)")
_PLAY_TIME = re.compile(
    r"(?!last|first)(?=.*?(play(?!list)|listen|stream|scrobbl|view|watch|aired)).*+", re.DOTALL
)
_OTHER_TIME = re.compile(
    r"add|creat|releas|updat|lik|lov|fav|sav|tag|purchas|download|insert|import|publish|upload"
    r"|seen|mtime|fetch|scrap|crawl|retriev|export"
)
_TIME_NAME = re.compile(r"time|date|stamp|epoch|unix|when|played|ts$|at$")
_LIBRARY_COLUMN = re.compile(r"added|playcount|^plays$")
_PLAY_LENGTH = re.compile(
    r"(play|listen|stream)(ed|ing)?(duration|time|length)?(in)?(ms|millis|milliseconds|s|sec|seconds)"
    r"(?<!plays)(?<!listens)(?<!streams)|(play|listen|stream)(ed|ing)?(duration|time)"
    r"|(ms|sec|seconds|time|duration)(played|listened)"
)
_STARTS_WITH_DIGIT = re.compile(r"-?\d")
_RANK = re.compile(r"(chart|daily|weekly)?rank(ing)?|(chart|week)position|(this|current)week|no|")
_MIN_PLAY_GAP, _MAX_PLAY_GAP = timedelta(seconds=20), timedelta(minutes=30)
_MIN_GAP_COUNT = 2
_MIN_ORDERED_SHARE = 0.8
_TIMESTAMP_SAMPLE_SIZE = 200


def infer_exclusions(layout: "Layout") -> None:
    """Add the columns of `layout` that mark a row as a film, a podcast or disliked."""
    for index in layout.get_unassigned_columns():
        for role, pattern in (("media_type", _MEDIA_TYPE), ("preference", _PREFERENCE)):
            if pattern.fullmatch(layout.names[index]):
                cells = {cell.lower() for cell in layout.get_cells(index)}
                if cells & MUSIC_TYPES or cells & EXCLUDED_VALUES.keys():
                    layout.columns.setdefault(role, index)


def infer_names(layout: "Layout") -> None:
    """Find the artists of a `layout` that has no artist column."""
    columns = layout.columns
    if "artist" in columns or len(layout.names) < 2:
        return
    for index in layout.get_unassigned_columns() if "title" in columns else ():
        if any(cell.rstrip("']\"").endswith(TOPIC_SUFFIX) for cell in layout.get_cells(index)):
            columns["channel"] = index
            return
    candidates = sorted(
        [*layout.get_unassigned_columns(), *([columns["title"]] if "title" in columns else [])]
    )
    for pattern in (TRACK_DESCRIPTION, ANY_DESCRIPTION):
        for index in candidates:
            if pattern.fullmatch(layout.names[index]) and is_description_column(
                layout.get_music_cells(index)
            ):
                columns.pop("title", None)
                columns["artist_title"] = index
                layout.is_ambiguous = pattern is ANY_DESCRIPTION and "media_type" not in columns
                return


def infer_play_time(layout: "Layout") -> None:
    """Make `layout` a history if a column has timestamps that are named or spaced as plays are."""
    if any(map(_LIBRARY_COLUMN.search, layout.names)):
        return
    candidates = []
    for index in layout.get_unassigned_columns():
        name, cells = layout.names[index], layout.get_cells(index)[:_TIMESTAMP_SAMPLE_SIZE]
        if _OTHER_TIME.search(name) or classify_column(cells[:10]) is not CellType.TIMESTAMP:
            continue
        # An id of ten digits also parses as a Unix time.
        if cells[0].isdigit() and not _TIME_NAME.search(name):
            continue
        timestamps = sorted(set(filter(None, map(times.parse_play_time, cells))))
        gaps = [later - earlier for earlier, later in pairwise(timestamps)]
        is_spaced = (
            len(gaps) >= _MIN_GAP_COUNT and _MIN_PLAY_GAP <= median_low(gaps) <= _MAX_PLAY_GAP
        )
        is_named = bool(_PLAY_TIME.fullmatch(name))
        if is_named or is_spaced:
            # A Unix time has seconds, and no ambiguous zone or order of day and month.
            candidates.append((is_named, cells[0].isdigit(), -index))
    if candidates:
        layout.columns["played_at"] = -max(candidates)[-1]


def infer_play_details(layout: "Layout") -> None:
    """Add the columns of the history `layout` for a play's length, skip flag and hour."""
    columns = layout.columns
    for index in layout.get_unassigned_columns():
        name = layout.names[index]
        if _PLAY_LENGTH.fullmatch(name) and layout.is_majority_valid(
            index, _STARTS_WITH_DIGIT.match
        ):
            columns.setdefault("ms_played", index)
        elif name in ("hour", "hours") and not layout.is_majority_valid(
            columns["played_at"], times.parse_play_timestamp
        ):
            columns.setdefault("hour", index)
        elif (cells := set(layout.get_cells(index))) and cells <= values.SKIP_RATINGS.keys():
            columns.setdefault("skipped", index)


def infer_chart(layout: "Layout") -> None:
    """Add the rank and date columns of a `layout` in which ranks repeat, as in a daily chart."""
    columns = layout.columns
    ranks = [
        i
        for i in layout.get_unassigned_columns()
        if layout.header[i] and _RANK.fullmatch(layout.names[i])
    ]
    for index in [columns["position"]] if "position" in columns else ranks:
        cells = layout.get_cells(index)
        if cells.count("1") > 1 and layout.is_majority_valid(index, values.parse_count):
            columns.setdefault("position" if "position" in columns else "rank", index)
            for date_index in layout.get_unassigned_columns():
                dates = layout.get_cells(date_index)
                # Unlike the date of a release, that of a chart has all the ranks.
                is_shared = len(set(dates)) <= cells.count("1") + 1
                if is_shared and classify_column(dates) in (CellType.DATE, CellType.TIMESTAMP):
                    columns.setdefault("period", date_index)
            return


def is_clock_column(cells: Sequence[str]) -> bool:
    """Return whether `cells` are times of day in order, and so not durations."""
    clocks = [match for match in map(times.match_unambiguous_time, cells) if match]
    keys = [(match[4] or "", int(match[1]), match[2]) for match in clocks]
    rising = sum(earlier <= later for earlier, later in pairwise(keys))
    falling = sum(earlier >= later for earlier, later in pairwise(keys))
    is_ordered = max(rising, falling) >= _MIN_ORDERED_SHARE * (len(keys) - 1)
    # A spreadsheet turns the duration 3:05 into 03:05:00, but never into 03:05:10.
    has_seconds = any(match[3] not in (None, "00") for match in clocks)
    return 2 * len(clocks) > len(cells) and (has_seconds or (len(keys) > 1 and is_ordered))
