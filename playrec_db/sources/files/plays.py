"""Parses a listening history into plays, with vectorized operations on Arrow columns."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute

from playrec_db.sources.files import times, values
from playrec_db.sources.files.documents import Document
from playrec_db.sources.files.layout import Layout, Row
from playrec_db.sources.files.parsed_file import ParsedFile
from playrec_db.sources.files.track_parser import RowError, TrackParser

# Row numbers in the file, and those rows' columns: strings, or timestamps if the file has them.
Batch = tuple[Sequence[int], Sequence[pa.Array]]

BATCH_ROWS = 65_536
_TIMESTAMP_TYPE = pa.timestamp("ms")
_END_TIME_NAMES = {"endedat", "endtime", "eventendtimestamp"}
_NO_TIME_REASON = "has no time of play"
# Few plays last longer; a column with many larger values is in milliseconds.
_MAX_SECONDS = 10_000
_CELL_SEPARATOR = "\x1f"
# Arrow runs these with RE2, in linear time.
_SLASHED_DATE = r"^\d\d?[/-]\d\d?[/-]"
_DAY_FIRST = r"^(1[3-9]|2\d|3[01])[/-]\d\d?[/-]"
_MONTH_FIRST = r"^\d\d?[/-](1[3-9]|2\d|3[01])[/-]"


def batch_rows(rows: Iterator[Row]) -> Iterator[Batch]:
    """Transpose `rows` into batches of string columns."""
    while batch := list(islice(rows, BATCH_ROWS)):
        columns = zip(*(cells for _, cells in batch), strict=True)
        yield (
            [row_number for row_number, _ in batch],
            [pa.array(cells, pa.string()) for cells in columns],
        )


def read_plays(
    document: Document, layout: Layout, batches: Iterable[Batch], parsed: ParsedFile, row_label: str
) -> None:
    """Append the plays in `batches`, whose columns `layout` describes, to `parsed.plays`."""
    indexer = _TrackIndexer(layout, parsed, row_label)
    parts = [_parse_batch(layout, batch, indexer, parsed, row_label) for batch in batches]
    if not parts:
        return
    plays = pa.concat_tables(parts)
    plays = plays.filter(compute.greater_equal(plays["track"], 0))
    raw_times = plays["played_at"]
    played_at = _parse_times(document, raw_times)
    has_valid_time = compute.and_(
        compute.greater_equal(played_at, times.MIN_PLAY_TIME),
        compute.less(played_at, times.MAX_PLAY_TIME),
    ).fill_null(False)
    for play in plays.filter(compute.invert(has_valid_time)).to_pylist():
        track = parsed.tracks[play["track"] - parsed.first_track_index]
        content = f"{track.artist}, {track.title}, {play['played_at']}"
        parsed.add_rejection(f"{row_label} {play['row']}", _NO_TIME_REASON, content)
    name = layout.get_column_name("played_at")
    # Spotify's extended history calls the end of a play `ts`.
    is_end = name in _END_TIME_NAMES or (name == "ts" and "ms_played" in layout.columns)
    plays = pa.table(
        {"listener": plays["listener"], "played_at": played_at}
        | {"is_end": pa.repeat(is_end, plays.num_rows)}
        | {name: plays[name] for name in ("ms_played", "skipped", "track")}
    ).filter(has_valid_time)
    parsed.plays = pa.concat_tables([parsed.plays, plays]) if parsed.plays else plays


def _parse_batch(
    layout: Layout, batch: Batch, indexer: "_TrackIndexer", parsed: ParsedFile, row_label: str
) -> pa.Table:
    row_numbers, columns = batch

    def parse_column(
        field: str, parse_cell: Callable[[str], Any], data_type: pa.DataType
    ) -> pa.Array:
        if field not in layout.columns:
            return pa.nulls(len(row_numbers), data_type)
        cells = columns[layout.columns[field]]
        column, reasons = _parse_distinct(cells, parse_cell, data_type)
        is_invalid = compute.is_in(cells, pa.array(list(reasons), cells.type))
        for index in compute.indices_nonzero(is_invalid).to_pylist():
            cell = cells[index].as_py()
            parsed.add_rejection(f"{row_label} {row_numbers[index]}", reasons[cell], cell, field)
        return column

    raw_times = columns[layout.columns["played_at"]]
    if "clock" in layout.columns:
        # A workbook gives a day as its midnight.
        day = compute.replace_substring(raw_times.cast(pa.string()), " 00:00:00", "")
        raw_times = compute.binary_join_element_wise(day, columns[layout.columns["clock"]], " ")
    elif "hour" in layout.columns:  # Of several hours, such as "18, 19", the first counts.
        hours = compute.replace_substring_regex(
            columns[layout.columns["hour"]], r"^\D*(\d\d?).*$", r" \1:00"
        )
        days = compute.replace_substring_regex(
            raw_times.cast(pa.string()), r"^(\d{4})-?(\d\d)-?(\d\d).*$", r"\1-\2-\3"
        )
        raw_times = compute.binary_join_element_wise(days, hours, "")
    return pa.table(
        {
            "row": pa.array(np.asarray(row_numbers)),
            "listener": parse_column("owner", values.parse_name, pa.string()),
            "played_at": raw_times,
            "ms_played": parse_column("ms_played", _get_length_parser(layout), pa.int32()),
            "skipped": parse_column("skipped", values.parse_skip_flag, pa.bool_()),
            "track": indexer.index_batch(batch),
        }
    )


def _get_length_parser(layout: Layout) -> Callable[[str], int | None]:
    """Return the parser for the `ms_played` column of `layout`, which may be in seconds."""
    if "ms_played" not in layout.columns or re.search(
        "ms|milli", layout.get_column_name("ms_played")
    ):
        return values.parse_count
    cells = layout.get_cells(layout.columns["ms_played"])
    long_count = sum(
        (values.try_parse(values.parse_count, cell) or 0) > _MAX_SECONDS for cell in cells
    )
    return values.parse_count if 10 * long_count > len(cells) else _parse_seconds


def _parse_seconds(cell: str) -> int | None:
    """Return the seconds in `cell` as milliseconds. Unlike a track's length, a play's may be 0."""
    return 0 if cell in ("0", "0.0") else values.parse_seconds(cell)


def _parse_distinct(
    cells: pa.Array, parse: Callable[[str], Any], data_type: pa.DataType
) -> tuple[pa.Array, dict[str, str]]:
    """Apply `parse` once per distinct value of `cells`; return the column and errors by cell."""
    encoded = cells.dictionary_encode()
    distinct, reasons = [], {}
    for cell in encoded.dictionary.to_pylist():
        try:
            distinct.append(parse(cell.strip()))
        except ValueError as error:
            distinct.append(None)
            reasons[cell] = str(error)
    return pa.array(distinct, data_type).take(encoded.indices), reasons


def _parse_times(document: Document, raw_times: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_timestamp(raw_times.type):
        return raw_times.cast(_TIMESTAMP_TYPE, safe=False)
    slashed, day_first, month_first = (
        bool(compute.any(compute.match_substring_regex(raw_times, pattern)).as_py())
        for pattern in (_SLASHED_DATE, _DAY_FIRST, _MONTH_FIRST)
    )
    if slashed and day_first == month_first:
        raise document.build_error(
            f"has dates such as {raw_times[0].as_py()[:40]!r}, where the day may come first or "
            "second: write them as 2024-12-31 23:59"
        )

    def parse_cell(cell: str) -> datetime | None:
        return times.parse_datetime(cell, day_first)

    return pa.chunked_array(
        [_parse_distinct(chunk, parse_cell, _TIMESTAMP_TYPE)[0] for chunk in raw_times.chunks],
        _TIMESTAMP_TYPE,
    )


class _TrackIndexer:
    """Parses each distinct track once. A row with no valid track gets the index -1."""

    def __init__(self, layout: Layout, parsed: ParsedFile, row_label: str) -> None:
        self._parser, self._width = TrackParser(layout), len(layout.header)
        self._parsed, self._row_label = parsed, row_label
        self._track_indexes: dict[str, int] = {}
        self._reasons: dict[str, str] = {}

    def index_batch(self, batch: Batch) -> pa.Array:
        row_numbers, columns = batch
        cells = [
            compute.replace_substring(columns[i], _CELL_SEPARATOR, " ")
            for i in self._parser.indexes
        ]
        encoded = compute.binary_join_element_wise(*cells, _CELL_SEPARATOR).dictionary_encode()
        distinct, indices = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        _, first_indexes = np.unique(indices, return_index=True)
        for joined, first in zip(distinct, first_indexes.tolist(), strict=True):
            if joined not in self._track_indexes:
                self._track_indexes[joined] = self._add_track(joined, row_numbers[first])
        track_indexes = np.array([self._track_indexes[joined] for joined in distinct], np.int32)[
            indices
        ]
        for index in np.flatnonzero(track_indexes < 0).tolist():
            # Keep only the track's cells: Spotify's rows also hold the listener's IP address.
            joined = distinct[indices[index]]
            content = ", ".join(filter(None, joined.split(_CELL_SEPARATOR)))
            self._parsed.add_rejection(
                f"{self._row_label} {row_numbers[index]}", self._reasons[joined], content
            )
        return pa.array(track_indexes)

    def _add_track(self, joined: str, row_number: int) -> int:
        cells = [""] * self._width
        for index, cell in zip(self._parser.indexes, joined.split(_CELL_SEPARATOR), strict=True):
            cells[index] = cell
        try:
            track = self._parser.parse_row(cells, f"{self._row_label} {row_number}", self._parsed)
        except RowError as error:
            self._reasons[joined] = str(error)
            return -1
        return self._parsed.add_track(track)
