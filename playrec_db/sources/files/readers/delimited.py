"""Parses CSV and similar formats into rows, recovering from unbalanced quotes."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

from playrec_db.sources.files.cell_types import CellType
from playrec_db.sources.files.columns import DESCRIPTION_FIELD
from playrec_db.sources.files.headerless import Sample
from playrec_db.sources.files.layout import MAX_HEADER_ROWS, Row, find_layout
from playrec_db.sources.files.parsed_file import ParsedFile
from playrec_db.sources.files.readers.entries import AUDIO_SUFFIX

_SEPARATORS = ",;\t|"
_MAX_LINES_PER_ROW = 200
_MIN_SEPARATED_SHARE = 0.8
# A line drawn under a header, in Markdown or in aligned text.
_HORIZONTAL_RULE = re.compile(r"[\s|:+]*[-=_]{3}[-=_\s|:+]*")
_ALIGNED_CELL = re.compile(r"\S+(?: \S+)*")


class Dialect(NamedTuple):
    """The separator and dimensions of a delimited file."""

    separator: str
    # The lines before the header or, if there is none, before the first row.
    preamble_length: int
    width: int
    is_named: bool

    def accepts_row(self, cells: Sequence[str]) -> bool:
        """Return whether `cells` has a valid length for a row."""
        # Tab-separated exports omit trailing empty cells, and no value contains a tab.
        return (2 if self.separator == "\t" else self.width) <= len(cells) <= self.width


def find_dialect(head_lines: Sequence[str], mapping: Mapping[str, str]) -> Dialect | None:
    """Return the dialect that gives the best layout for `head_lines` under `mapping`, if any."""
    best_dialect, best_score = None, (False, 0, 0)
    for separator in [
        candidate for candidate in _SEPARATORS if any(candidate in line for line in head_lines)
    ] or ",":
        if best_score[0] and max(line.count(separator) for line in head_lines) + 1 < best_score[1]:
            continue  # No line has enough cells to name more fields than the best.
        if layout := find_layout(_split_lines(head_lines, separator), mapping):
            # The commas in "Ana, Bo - One" separate no columns.
            is_inferred = DESCRIPTION_FIELD in layout.columns and not mapping
            if is_inferred and not _is_separated(head_lines[layout.start :], separator):
                continue
            score = layout.is_named, len(layout.columns), len(layout.header)
            if score > best_score:
                preamble_length = layout.start - any(layout.header)
                best_dialect, best_score = (
                    Dialect(separator, preamble_length, len(layout.header), layout.is_named),
                    score,
                )
    return best_dialect


def find_table(head_lines: Sequence[str]) -> list[list[str]] | None:
    """Return the cells of `head_lines` if they form a table, whatever its columns mean."""
    lines = [line for line in head_lines if line.strip()]
    if len(lines) < 2 or all(AUDIO_SUFFIX.search(line.strip()) for line in lines[1:]):
        return None
    tables = [
        _split_lines(lines, candidate)
        for candidate in _SEPARATORS
        if _is_separated(lines, candidate)
    ]
    return max(tables, key=lambda rows: sum(map(len, rows)), default=None)


def _is_separated(lines: Sequence[str], separator: str) -> bool:
    """Return whether `separator` delimits cells in nearly all `lines`, and is not punctuation."""
    lines = [line.strip(" \n") for line in lines if line.strip() and not line.startswith("#")]
    rows = _split_lines(lines, separator)
    separated = [line for line, cells in zip(lines, rows, strict=True) if len(cells) > 1]
    if not separated or len(separated) < _MIN_SEPARATED_SHARE * len(lines):
        return False
    if separator in "\t|" or all(re.search(rf'{separator}(\S|$| ")', line) for line in separated):
        return True
    return not set(Sample(rows).types) <= {CellType.TEXT, CellType.EMPTY}


def _split_lines(lines: Iterable[str], separator: str) -> list[list[str]]:
    return [_split_line(line, separator, strict=False) for line in lines]


def find_aligned_header(head_lines: Sequence[str], mapping: Mapping[str, str]) -> str | None:
    """Return the header among `head_lines` if spaces align the columns under it."""
    for index, line in enumerate(head_lines[:MAX_HEADER_ROWS]):
        if len(_ALIGNED_CELL.findall(line)) > 1:
            rows = [cells for _, cells in split_aligned_rows(head_lines[index:], line)]
            layout = find_layout(rows, mapping)
            if layout and layout.is_named and layout.start == 1:
                return line
    return None


def split_aligned_rows(lines: Iterable[str], header: str) -> Iterator[Row]:
    """Yield the cells of `lines`, whose columns start where those of the line `header` do."""
    starts = [0, *[match.start() for match in _ALIGNED_CELL.finditer(header)][1:]]
    for number, line in enumerate(lines, 1):
        if _HORIZONTAL_RULE.fullmatch(line):
            continue
        cells = _ALIGNED_CELL.findall(line)
        # A long or double-width name shifts the cells after it.
        is_aligned = all(not line[start - 1 : start].strip() for start in starts[1:])
        if is_aligned and len(cells) != len(starts):
            cells = [line[start:end].strip() for start, end in pairwise([*starts, len(line)])]
        yield number, cells


def split_rows(lines: Iterable[str], dialect: Dialect, parsed: ParsedFile) -> Iterator[Row]:
    """Yield the rows of `lines` in `dialect`, and record irreparable lines in `parsed`."""
    separator, width = dialect.separator, dialect.width
    lines, line_number = iter(lines), dialect.preamble_length + 1
    yield from enumerate(_split_lines(islice(lines, dialect.preamble_length), separator), 1)
    if separator == "|":
        lines = ("\n" if _HORIZONTAL_RULE.fullmatch(line) else line for line in lines)
    retry_lines: deque[str] = deque()
    consumed_lines: list[str] = []

    def feed_lines() -> Iterator[str]:
        while len(consumed_lines) < _MAX_LINES_PER_ROW and (
            line := retry_lines.popleft() if retry_lines else next(lines, "")
        ):
            consumed_lines.append(line)
            yield line

    while True:
        try:
            for cells in _create_csv_reader(feed_lines(), separator):
                if len(consumed_lines) > 1:
                    if len(cells) != width or _are_separate_rows(consumed_lines, dialect):
                        break
                elif len(cells) != width and '"' in consumed_lines[0]:
                    repaired = _repair_line(consumed_lines[0], dialect)
                    cells = repaired if len(repaired) == width else cells
                yield line_number, cells
                line_number += len(consumed_lines)
                consumed_lines.clear()
        except csv.Error:
            pass
        if not consumed_lines:
            return
        # The first line has unbalanced quotes. Repair it, and parse the lines after it again.
        if repaired := _repair_line(consumed_lines[0], dialect):
            yield line_number, repaired
        else:
            parsed.add_rejection(
                f"line {line_number}", "has a quote out of place", consumed_lines[0].rstrip()
            )
        line_number += 1
        retry_lines.extendleft(reversed(consumed_lines[1:]))
        consumed_lines.clear()


def _are_separate_rows(lines: Sequence[str], dialect: Dialect) -> bool:
    """Return whether `lines` are rows between two unbalanced quotes, not one multiline row."""
    rows = [_split_lenient(line, dialect.separator) for line in lines if line.strip()]
    return all(map(dialect.accepts_row, rows)) and sum(map(len, rows)) >= dialect.width + len(rows)


def _repair_line(line: str, dialect: Dialect) -> list[str]:
    """Return the valid split of the malformed `line` with the most cells, or an empty list."""
    line, separator = line.strip("\n "), dialect.separator
    candidates = [
        _split_line(line, separator, escapechar="\\") if '\\"' in line else [],
        _split_lenient(line, separator),
        line.split(separator),
    ]
    return max(filter(dialect.accepts_row, candidates), key=len, default=[])


def _split_lenient(line: str, separator: str) -> list[str]:
    """Split `line` at `separator`, treating quotes as literal unless they enclose a cell."""
    cells: list[str] = []
    open_cell: list[str] = []
    for piece in line.split(separator):
        if not open_cell and not piece.lstrip().startswith('"'):
            cells.append(piece)
            continue
        open_cell.append(piece)
        if piece.rstrip().endswith('"') and (len(open_cell) > 1 or len(piece.strip()) > 1):
            cells.append(separator.join(open_cell).strip()[1:-1].replace('""', '"'))
            open_cell.clear()
    return cells + open_cell


def _split_line(line: str, separator: str, **options: Any) -> list[str]:
    try:
        return next(_create_csv_reader([line], separator, **options), [])
    except csv.Error:
        return []


def _create_csv_reader(lines: Iterable[str], separator: str, **options: Any) -> Iterator[list[str]]:
    options.setdefault("strict", True)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, **options)
