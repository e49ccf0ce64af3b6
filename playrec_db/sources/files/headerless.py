"""Assigns fields to the columns of a table that has no header."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import permutations

from playrec_db.sources.files.cell_types import (
    EXCLUDED_VALUES,
    CellType,
    classify_cell,
    classify_column,
    is_description_column,
)

Rows = Sequence[Sequence[str]]

# Column orders in use, as patterns over the letters of `CellType`; the first match applies.
# They decide only where the values do not.
_CONVENTIONS = tuple(
    re.compile(re.sub(r"<(\w+):(\w+)>", r"(?P<\1>[\2])", pattern))
    for pattern in (
        "<artist:s><title:s><album:se>t[se]ne*$",
        "<artist:s><album:se><title:s>([ne][ne]f)?t",
        "dc<artist:s><title:s>",
        "ti?<title:s><artist:s><ms_played:n>e*$",
        "<owner:sx>t[xe]<artist:s>[xe]<title:s>e*$",
    )
)
_TYPED_FIELDS = {
    CellType.TIMESTAMP: "played_at",
    CellType.SPOTIFY_ID: "uri",
    CellType.SKIP_FLAG: "skipped",
    CellType.MEDIA_TYPE: "media_type",
}
_NAME_FIELDS = ("artist", "title", "album")
# A column has significantly fewer distinct values than another if it passes both thresholds.
_MAX_DISTINCT_RATIO, _MIN_DISTINCT_DIFFERENCE = 0.9, 2
# With more titles for each value, a column holds users, devices or log levels.
_MAX_TITLES_PER_ARTIST = 40


class Sample:
    """The first rows of a table, padded to its modal width, with the type of each column."""

    def __init__(self, head_rows: Rows) -> None:
        widths = Counter(len(cells) for cells in head_rows if any(cells))
        width = max(widths, key=lambda width: (widths[width], width), default=0)
        filled_counts = [sum(bool(cell.strip()) for cell in cells) for cells in head_rows]
        min_filled = 2 if 2 * sum(count > 1 for count in filled_counts) >= widths.total() else 1
        starts = (
            index
            for index, cells in enumerate(head_rows)
            if len(cells) >= min(width, 3) and filled_counts[index] >= min_filled
        )
        self.start = next(starts, 0)
        # Some writers omit a last cell that is empty.
        self.width = width + (widths[width + 1] > 0 and _has_skip_flag(head_rows[self.start]))
        self.rows = [
            [cell.strip() for cell in (*cells, *[""] * self.width)[: self.width]]
            for cells in head_rows[self.start :]
            if any(cells)
        ]
        body = self.rows[1:] or self.rows
        self.types = [classify_column(row[index] for row in body) for index in range(self.width)]
        if self.rows:  # A column may have its only value in the first row.
            self.types = [
                classify_cell(cell) if cell_type is CellType.EMPTY else cell_type
                for cell_type, cell in zip(self.types, self.rows[0], strict=True)
            ]

    def is_data_row(self, cells: Sequence[str]) -> bool | None:
        """Return whether `cells` have their columns' types; None if all columns are text."""
        pairs = zip(map(classify_cell, cells), self.types, strict=False)
        if (CellType.TIMESTAMP, CellType.TIMESTAMP) in pairs:
            return True
        matches = [
            classify_cell(cell) is not CellType.TEXT
            for cell, expected in zip(cells, self.types, strict=False)
            if expected not in (CellType.TEXT, CellType.EMPTY)
        ]
        return 2 * sum(matches) > len(matches) if matches else None

    def get_text_columns(self) -> list[int]:
        """Return the indexes of the columns of text."""
        return [index for index, cell_type in enumerate(self.types) if cell_type is CellType.TEXT]

    def count_distinct(self, index: int) -> int:
        """Count the distinct values in column `index`."""
        return len({row[index] for row in self.rows} - {""})


def _has_skip_flag(cells: Sequence[str]) -> bool:
    return CellType.SKIP_FLAG in map(classify_cell, cells)


def find_typed_columns(sample: Sample) -> dict[str, int]:
    """Return the column of each field that the types in `sample` identify."""
    signature = "".join(sample.types)
    columns = {
        name: signature.index(cell_type)
        for cell_type, name in _TYPED_FIELDS.items()
        if cell_type in signature
    }
    if "played_at" not in columns and (index := signature.find("dc")) >= 0:
        columns |= {"played_at": index, "clock": index + 1}
    if "played_at" in columns and (index := signature.find(CellType.OTHER_ID)) >= 0:
        text_start = signature.find(CellType.TEXT)
        # An id that precedes the names and repeats more than any of them is the listener's.
        counts = map(sample.count_distinct, sample.get_text_columns())
        if index < text_start and _MAX_TITLES_PER_ARTIST * sample.count_distinct(index) < max(
            _MAX_TITLES_PER_ARTIST + 1, *counts
        ):
            columns["owner"] = index
    return columns


def find_name_columns(sample: Sample, is_history: bool) -> tuple[dict[str, int], bool]:
    """Return the columns of names in `sample`, and whether they follow a known convention.

    The dictionary is empty if the order is ambiguous. Unless `is_history`, only a column of
    `Artist - Title` is accepted: any two columns of text could pass for artists and titles.
    """
    signature, text_columns = "".join(sample.types), sample.get_text_columns()
    music_rows = [
        row
        for row in sample.rows
        if "m" not in signature or row[signature.index("m")].lower() not in EXCLUDED_VALUES
    ]
    description_columns = [
        i for i in text_columns if is_description_column([r[i] for r in music_rows])
    ]
    match = next(filter(None, (pattern.match(signature) for pattern in _CONVENTIONS)), None)
    if match:
        columns = {name: match.start(name) for name in match.groupdict()}
        if match.groupdict().get("album") == CellType.EMPTY:
            del columns["album"]
        if not _is_contradicted(sample, columns):
            return columns, True
        indexes = sorted(columns.pop(name) for name in _NAME_FIELDS if name in columns)
        names = _find_unique_order(sample, indexes)
        return columns | names if names else {}, True
    if len(description_columns) == 1 and (len(text_columns) == 1 or is_history):
        return {"artist_title": description_columns[0]}, "m" in signature or not is_history
    if is_history and len(text_columns) in (2, 3):
        is_adjacent = text_columns[-1] - text_columns[0] < len(text_columns)
        return _find_unique_order(sample, text_columns) if is_adjacent else {}, False
    return {}, False


def _find_unique_order(sample: Sample, indexes: Sequence[int]) -> dict[str, int]:
    """Return the one assignment of `indexes` to names that `sample` supports, else an empty one."""
    orders = [dict(zip(_NAME_FIELDS, order, strict=False)) for order in permutations(indexes)]
    orders = [order for order in orders if not _is_contradicted(sample, order)]
    if len(orders) > 1:  # Compilations aside, there are no more artists than albums.
        orders = [
            order
            for order in orders
            if "album" not in order
            or not _has_fewer_values(sample, order["album"], order["artist"])
        ]
    if len(orders) > 1 and len({order["title"] for order in orders}) == 1:
        # No exporter writes the album before both the artist and the title.
        orders = [order for order in orders if order["album"] != indexes[0]]
    if len(orders) != 1:
        return {}
    [order] = orders
    if order.get("album") == indexes[0] and _is_categorical(sample, indexes[0], order["title"]):
        order["owner"] = order.pop("album")
    return order


def _is_categorical(sample: Sample, index: int, title_index: int) -> bool:
    """Return whether column `index` has too few values for the artists or albums of the titles."""
    return sample.count_distinct(title_index) > _MAX_TITLES_PER_ARTIST * sample.count_distinct(
        index
    )


def _is_contradicted(sample: Sample, columns: dict[str, int]) -> bool:
    """Return whether the values in `sample` rule out the assignment `columns`."""
    title, artist = columns["title"], columns["artist"]
    other_indexes = [columns[name] for name in ("artist", "album") if name in columns]
    return (
        any(_has_fewer_values(sample, title, index) for index in other_indexes)
        or any(
            2 * sum(not row[i] for row in sample.rows) > len(sample.rows) for i in (title, artist)
        )
        or _is_categorical(sample, artist, title)
    )


def _has_fewer_values(sample: Sample, index: int, other_index: int) -> bool:
    count, other_count = sample.count_distinct(index), sample.count_distinct(other_index)
    return count <= min(_MAX_DISTINCT_RATIO * other_count, other_count - _MIN_DISTINCT_DIFFERENCE)
