"""Detects a table's header and assigns fields to its columns: by name first, then by value."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from playrec_db.sources.files import headerless, inference, times, values
from playrec_db.sources.files.cell_types import BARE_ID, EXCLUDED_VALUES
from playrec_db.sources.files.columns import (
    DESCRIPTION_FIELD,
    FIELDS,
    get_alias_ranks,
    normalize_header,
    normalize_name,
    parse_column_number,
)
from playrec_db.sources.files.headerless import Rows as Rows
from playrec_db.sources.files.limits import MAX_COLUMNS

# A row's number in its file, and its cells.
Row = tuple[int, list[str]]

MAX_HEADER_ROWS = 30
# The search for a header stops at a row that names this many fields.
_CONCLUSIVE_FIELD_COUNT = 4
_PLAYLIST_ONLY_FIELDS = {"playlist", "playlist_id", "position", "modified_at", "added_at"}
_ADDITIONAL_ARTIST = re.compile(r"artist(name)?([2-9]|1\d)")
_MIN_ID_LENGTH = len("USABC1234567")
_UNRELATED_ID_NAME = re.compile("user|owner|by$|playlist|episode|show|albumartist")


@dataclass
class Layout:
    """The header of a table, a sample of its rows, and the column assigned to each field."""

    # The raw header cells; empty strings if the table has no header.
    header: list[str]
    # The index of the first row of data, and the first rows themselves.
    start: int
    sample: Rows
    # The normalized header names.
    names: list[str]
    # The index of each field's column.
    columns: dict[str, int] = field(default_factory=dict)
    is_named: bool = True
    # Whether a table about something other than music could have given the same columns.
    is_ambiguous: bool = False
    # The rows above the header that are not empty.
    heading: Rows = ()

    def get_cells(self, index: int) -> list[str]:
        """Return the sampled cells of column `index` that are not missing."""
        cells = (row[index].strip() for row in self.sample if index < len(row))
        return [cell for cell in cells if cell.lower() not in values.MISSING]

    def get_music_cells(self, index: int) -> list[str]:
        """Return the sampled cells of column `index`, except in rows of other media types."""
        if (type_index := self.columns.get("media_type")) is None:
            return self.get_cells(index)
        rows = (row for row in self.sample if max(index, type_index) < len(row))
        return [row[index] for row in rows if row[type_index].lower() not in EXCLUDED_VALUES]

    def is_majority_valid(self, index: int, parse: Callable[[str], object]) -> bool:
        """Return whether `parse` gives a value for most sampled cells of column `index`."""
        cells = self.get_cells(index)
        return 2 * sum(values.try_parse(parse, cell) is not None for cell in cells) > len(cells)

    def get_column_name(self, field: str) -> str:
        """Return the normalized header name of `field`, or "" if it has no column."""
        return self.names[self.columns[field]] if field in self.columns else ""

    def get_unassigned_columns(self) -> list[int]:
        """Return the indexes of the columns that have no field."""
        assigned = set(self.columns.values())
        return [index for index in range(len(self.names)) if index not in assigned]

    @property
    def has_names(self) -> bool:
        """Whether the columns give an artist and a title."""
        has_artist = "artist" in self.columns or "channel" in self.columns
        return DESCRIPTION_FIELD in self.columns or (has_artist and "title" in self.columns)

    @property
    def identifies_tracks(self) -> bool:
        return "uri" in self.columns or self.has_names

    @property
    def is_history(self) -> bool:
        return "played_at" in self.columns


def find_layout(head_rows: Rows, mapping: Mapping[str, str]) -> Layout | None:
    """Return the best layout for `head_rows` under `mapping`, or None if none identifies tracks."""
    head_rows = [cells[: MAX_COLUMNS + 1] for cells in head_rows]
    if any(parse_column_number(column) is not None for column in mapping.values()):
        layout = _map_by_number(head_rows, mapping)
    else:
        layout = _find_header(head_rows, mapping)
        # A song may be called "Track", so a row with a timestamp is never taken for a header.
        if not layout or any(map(times.parse_play_timestamp, layout.header)):
            layout = (
                _infer_headerless(head_rows, mapping)
                or layout
                or _find_layout_by_ids(head_rows, mapping)
            )
    if layout and any(layout.header):
        layout.heading = [
            cells for cells in head_rows[: layout.start - 1] if "".join(cells).strip()
        ]
    if layout and (any(layout.header) or not layout.is_history):
        _match_values(layout)
        _match_dependent_columns(layout)
    return layout if layout and layout.identifies_tracks and not _is_artist_table(layout) else None


def _find_header(head_rows: Rows, mapping: Mapping[str, str]) -> Layout | None:
    """Return the layout under the row of `top` that names the most fields, if it names tracks."""
    track_aliases = (
        get_alias_ranks("uri").keys()
        | get_alias_ranks("title")
        | set(map(normalize_name, mapping.values()))
    )
    patterns = (inference.TRACK_DESCRIPTION, inference.ANY_DESCRIPTION)
    layouts = []
    for index, cells in enumerate(head_rows[:MAX_HEADER_ROWS]):
        names = normalize_header(cells)
        if track_aliases.isdisjoint(names) and not any(
            pattern.fullmatch(name) for pattern in patterns for name in names
        ):
            continue
        layout = Layout(list(cells), index + 1, head_rows[index + 1 :], names)
        _match_names(layout, mapping)
        if layout.identifies_tracks:
            layouts.append(layout)
            if len(layout.columns) >= _CONCLUSIVE_FIELD_COUNT:
                break
    return max(layouts, key=lambda layout: len(layout.columns), default=None)


def _map_by_number(head_rows: Rows, mapping: Mapping[str, str]) -> Layout | None:
    """Return the layout for a `mapping` with column numbers, which needs no header in `top`."""
    sample = headerless.Sample(head_rows)
    known_names = {name for field in FIELDS for name in get_alias_ranks(field)}
    for index, cells in enumerate(head_rows[sample.start : MAX_HEADER_ROWS], sample.start):
        names, is_data = normalize_header(cells), sample.is_data_row(cells)
        known_count = len(known_names.intersection(names))
        # Pandas numbers the columns of a table that has no header.
        is_numbering = list(cells) == list(map(str, range(len(cells))))
        is_first_header = index == sample.start and (
            is_numbering or is_data is False or (is_data is None and known_count > 0)
        )
        if is_first_header or (known_count > 1 and not is_data):
            layout = Layout(list(cells), index + 1, head_rows[index + 1 :], names)
            _match_names(layout, mapping)
            return layout
    return _build_headerless(sample, _find_mapped_columns([""] * sample.width, mapping))


def _infer_headerless(head_rows: Rows, mapping: Mapping[str, str]) -> Layout | None:
    """Return the layout of `top` if its first row is data, and the values identify tracks."""
    sample = headerless.Sample(head_rows)
    if sample.width < 2 or sample.is_data_row(sample.rows[0]) is False:
        return None
    layout = _build_headerless(sample, _find_mapped_columns(sample.rows[0], mapping))
    return layout if layout.has_names or (layout.is_history and layout.identifies_tracks) else None


def _build_headerless(sample: headerless.Sample, mapped: dict[str, int]) -> Layout:
    """Return a layout with the `mapped` columns, and those that `sample` shows for other fields."""
    blank = [""] * sample.width
    layout = Layout(blank, sample.start, sample.rows, blank, dict(mapped), is_named=False)
    inferred = headerless.find_typed_columns(sample)
    if not layout.has_names:
        is_history = "played_at" in inferred | mapped
        names, is_conventional = headerless.find_name_columns(sample, is_history)
        inferred |= names
        layout.is_ambiguous = not (is_conventional or "uri" in inferred or mapped)
    if not mapped.keys().isdisjoint(_PLAYLIST_ONLY_FIELDS):
        inferred.pop("played_at", None)
        inferred.pop("clock", None)
    for name, index in inferred.items():
        if index not in mapped.values():
            layout.columns.setdefault(name, index)
    return layout


def _find_mapped_columns(header: Sequence[str], mapping: Mapping[str, str]) -> dict[str, int]:
    """Return the index of each field that `mapping` gives by a name in `header` or by a number."""
    header_names, columns = list(map(normalize_name, header)), {}
    for name, column in mapping.items():
        if normalize_name(column) and normalize_name(column) in header_names:
            columns[name] = header_names.index(normalize_name(column))
        elif (index := parse_column_number(column)) is not None and index < len(header):
            columns[name] = index
    if "title" in columns and columns["title"] == columns.get("artist"):
        columns[DESCRIPTION_FIELD] = columns.pop("title")
        del columns["artist"]
    return columns


def _match_names(layout: Layout, mapping: Mapping[str, str]) -> None:
    layout.columns = _find_mapped_columns(layout.header, mapping)
    for name in FIELDS:
        ranks = get_alias_ranks(name)
        if name in layout.columns or ranks.keys().isdisjoint(layout.names):
            continue
        candidates = [
            index for index in layout.get_unassigned_columns() if layout.names[index] in ranks
        ]
        candidates.sort(key=lambda index: ranks[layout.names[index]])
        if name == "title" and len(candidates) > 1:  # `Track` may be the number beside a `Name`.
            candidates.sort(key=lambda index: all(map(str.isdigit, layout.get_cells(index))))
        if (
            index := next((i for i in candidates if _can_hold_field(layout, i, name)), None)
        ) is not None:
            layout.columns[name] = index
    inference.infer_exclusions(layout)
    if not layout.identifies_tracks:
        inference.infer_names(layout)
        layout.is_ambiguous &= "title" not in mapping


def _can_hold_field(layout: Layout, index: int, name: str) -> bool:
    """Return whether the values of column `index` are plausible for the field `name`."""
    parse, _, vague = FIELDS[name]
    if layout.names[index] in vague.split():
        if name == "played_at":
            if "msplayed" in layout.names:
                return layout.is_majority_valid(index, parse)
            return _PLAYLIST_ONLY_FIELDS.isdisjoint(layout.columns) and layout.is_majority_valid(
                index, times.parse_play_timestamp
            )
        if name == "duration_ms" and inference.is_clock_column(layout.get_cells(index)):
            return False
        return layout.is_majority_valid(index, parse)
    if name == "played_at":
        return bool(layout.get_cells(index))
    if name == "uri" and layout.names[index] in get_alias_ranks("title"):
        # A title of 22 letters and no space looks like an id.
        return layout.is_majority_valid(index, parse) or any(
            map(values.get_uri_type, layout.get_cells(index))
        )
    if name.endswith("uri") and layout.sample:
        return any(values.try_parse(parse, cell) for cell in layout.get_cells(index))
    return True


def _match_values(layout: Layout) -> None:
    """Assign the columns of `layout` that hold Spotify ids or ISRCs, whatever their names."""
    for index in layout.get_unassigned_columns():
        name = layout.names[index]
        if max(map(len, layout.get_cells(index)), default=0) < _MIN_ID_LENGTH:
            continue
        if layout.is_majority_valid(index, values.get_uri_type):
            uri_types = set(map(values.get_uri_type, layout.get_cells(index)))
            uri_type = next(
                (uri_type for uri_type in ("track", "artist", "album") if uri_type in uri_types),
                None,
            )
        elif name and layout.is_majority_valid(index, BARE_ID.fullmatch):
            uri_type = next(
                (uri_type for uri_type in ("artist", "album") if uri_type in name), "track"
            )
        else:
            if "isrc" not in layout.columns and layout.is_majority_valid(
                index, values.parse_strict_isrc
            ):
                layout.columns["isrc"] = index
            continue
        if uri_type and not _UNRELATED_ID_NAME.search(name):
            layout.columns.setdefault("uri" if uri_type == "track" else f"{uri_type}_uri", index)


def _match_dependent_columns(layout: Layout) -> None:
    """Assign the columns of `layout` whose role depends on others; `--map` cannot set them."""
    columns, unassigned = (
        layout.columns,
        {layout.names[index]: index for index in layout.get_unassigned_columns()},
    )
    if layout.get_column_name("media_type") == "type":
        unassigned["type"] = columns["media_type"]
    columns |= {
        name: index for name, index in unassigned.items() if _ADDITIONAL_ARTIST.fullmatch(name)
    }
    _match_date_and_time(layout)
    if not layout.is_history and any(layout.header) and _PLAYLIST_ONLY_FIELDS.isdisjoint(columns):
        inference.infer_play_time(layout)
    if layout.is_history:
        inference.infer_play_details(layout)
        excluded_fields, dependent_roles = _PLAYLIST_ONLY_FIELDS, {"episodename": "episode"}
    else:
        excluded_fields = {"skipped"}
        # TuneMyMusic lists albums and artists among the tracks, and some tables call the position
        # `Trackid`. Both are checked again when the rows are read.
        is_grouped = "playlist" in columns or "playlist_id" in columns
        dependent_roles = {"type": "type", "trackid": "possible_position"} if is_grouped else {}
        if not is_grouped:
            inference.infer_chart(layout)
    for name in excluded_fields:
        columns.pop(name, None)
    columns |= {
        role: unassigned[name] for name, role in dependent_roles.items() if name in unassigned
    }


def _match_date_and_time(layout: Layout) -> None:
    """Make `layout` a history if its timestamp is split into `Date` and `Time` columns."""
    if not (
        {"date", "time"} <= set(layout.names) and _PLAYLIST_ONLY_FIELDS.isdisjoint(layout.columns)
    ):
        return
    date, clock = layout.names.index("date"), layout.names.index("time")
    is_clock = (
        times.match_time_of_day if "owner" in layout.columns else times.match_unambiguous_time
    )
    if layout.is_majority_valid(date, times.parse_play_time) and layout.is_majority_valid(
        clock, is_clock
    ):
        for name in [name for name, index in layout.columns.items() if index == clock]:
            del layout.columns[name]
        layout.columns |= {"played_at": date, "clock": clock}


def _find_layout_by_ids(head_rows: Rows, mapping: Mapping[str, str]) -> Layout | None:
    """Return the layout whose data starts at the first of `head_rows` with a Spotify id."""
    for start, cells in enumerate(head_rows[: MAX_HEADER_ROWS + 1]):
        uris = [cell for cell in cells if values.get_uri_type(cell.strip()) == "track"]
        if uris or any(BARE_ID.fullmatch(cell.strip()) for cell in cells):
            previous_row = next((row for row in reversed(head_rows[:start]) if any(row)), ())
            header = list(previous_row) if len(previous_row) == len(cells) else [""] * len(cells)
            if not any(header) and len(set(map(values.parse_track_uri, uris))) != 1:
                return None
            layout = Layout(
                header, start, head_rows[start:], normalize_header(header), is_named=False
            )
            _match_names(layout, mapping)
            return layout
    return None


def _is_artist_table(layout: Layout) -> bool:
    """Return whether `layout` lists artists, whose bare ids have the same form as track ids."""
    other_fields = layout.columns.keys() - {"uri", "title", "genres", "popularity"}
    return other_fields == {"followers"}
