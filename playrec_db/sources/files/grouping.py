"""Groups a table's rows into playlists, by key columns, positions and repeated headers."""

import re
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from operator import itemgetter
from typing import Any

from msgspec.structs import replace

from playrec_db.sources.files import values
from playrec_db.sources.files.cell_types import CellType, classify_cell
from playrec_db.sources.files.columns import FIELDS, normalize_name
from playrec_db.sources.files.layout import Layout, Row, Rows
from playrec_db.sources.files.parsed_file import FEATURES, ParsedFile, ParsedPlaylist
from playrec_db.sources.files.track_parser import RowError

# The cells that identify a playlist; empty if the table is a single playlist.
_Key = tuple[str, ...]

# Spotify's limit. A longer table with no playlist column is parsed as tracks only.
_MAX_PLAYLIST_LENGTH = 10_000
_POSITION = re.compile(r"\s*(\d{1,9})(?:[.,]0+)?\s*")
# Above this, the rows of different playlists are considered interleaved.
_MAX_RUNS_PER_GROUP = 1.5
# DJ software and players export these tags, so alone they do not indicate a feature table.
_TAGGED_FEATURES = {"tempo", "key", "mode"}
_MIN_UNIQUE_SHARE = 0.9
_INVALID_DATE_REASON = "not a date whose day and month can be told apart"
_SECTION_NAME = re.compile(r"(show|playlist|set|program|programme)(name|title)?|name|title")


@dataclass(slots=True)
class _Group:
    """The rows that share a key."""

    playlist: ParsedPlaylist
    positions: "array[int]" = field(default_factory=lambda: array("i"))
    # The index in `playlist.entries` at which each run of consecutive rows starts.
    run_starts: list[int] = field(default_factory=list)


class PlaylistGrouper:
    """Collects the rows of a table with `layout` into the playlists of `parsed`."""

    def __init__(self, layout: Layout, parsed: ParsedFile, row_label: str) -> None:
        columns = self._columns = layout.columns
        self._parsed, self._row_label = parsed, row_label
        playlist_column = columns.get("playlist_id", columns.get("playlist"))
        self.is_keyed = playlist_column is not None
        # With no playlist column, each user and each date of a chart has a playlist.
        key_indexes = [columns[name] for name in ("owner", "period") if name in columns]
        if "position" in columns and "period" not in columns:
            positions = layout.get_cells(columns["position"])
            key_indexes = key_indexes if len(set(positions)) < len(positions) else []
        self._get_key_cells: Callable[[list[str]], _Key] = (
            itemgetter(columns.get("owner", playlist_column), playlist_column)
            if playlist_column is not None
            else (lambda cells: tuple(cells[index] for index in key_indexes))
            if key_indexes
            else (lambda _: ())
        )
        position_roles = ("position", "rank", "possible_position")
        self._position_column = next(
            (columns[role] for role in position_roles if role in columns), None
        )
        # By the index of the first entry under each header.
        self._section_names = {0: _get_section_name(layout.heading)}
        self._date_fields = [name for name in ("modified_at", "added_at") if name in columns]
        has_subgenre = layout.get_column_name("subgenre").endswith("subgenre")
        self._repeats_per_genre = self.is_keyed and has_subgenre
        self._groups: dict[_Key, _Group] = {}
        self._genres_by_entry: dict[object, object] = {}
        # State of the current row: its raw key, its parsed key, and its group once it has one.
        self._raw_key: _Key | None = None
        self._key: _Key = ()
        self._current_group: _Group | None = None

    def select_playlist(self, cells: list[str]) -> None:
        """Select the playlist for the row `cells`, or raise RowError if its key is empty."""
        if (raw_key := self._get_key_cells(cells)) == self._raw_key:
            return
        key = tuple(values.parse_name(cell) or "" for cell in raw_key)
        if self.is_keyed and not key[-1]:
            raise RowError("names no playlist")
        if key != self._key:
            self._current_group = None
        self._raw_key, self._key = raw_key, key

    def start_section(self, name: str | None) -> None:
        """Start the playlist `name` at the next row, unless columns tell the playlists apart."""
        if group := self._groups.get(()):
            self._section_names[len(group.playlist.entries)] = name

    def append_entry(self, track_index: int, cells: list[str], row_number: int) -> None:
        """Append `track_index` to the selected playlist, with the position and dates in `cells`."""
        if self._repeats_per_genre:
            self._check_genre_duplicate(track_index)
        if (group := self._current_group) is None:
            if (group := self._groups.get(self._key)) is None:
                group = self._groups[self._key] = self._create_group(cells, row_number)
            group.run_starts.append(len(group.playlist.entries))
            self._current_group = group
        playlist = group.playlist
        playlist.entries.append(track_index)
        column = self._position_column
        if column is not None and (position := _POSITION.fullmatch(cells[column])):
            group.positions.append(int(position[1]))
        elif "position" in self._columns:
            self._reject_value(cells, "position", "not a whole number", row_number)
        for name in self._date_fields:
            if date := self._parse_field(cells, name, row_number):
                attribute = "modified_at" if name == "modified_at" else "last_added_at"
                setattr(playlist, attribute, max(date, getattr(playlist, attribute) or date))
            else:
                self._reject_value(cells, name, _INVALID_DATE_REASON, row_number)

    def emit_playlists(self, default_name: str) -> None:
        """Add the playlists to the parsed file; unnamed ones get `default_name`."""
        run_count = sum(len(group.run_starts) for group in self._groups.values())
        is_contiguous = run_count <= _MAX_RUNS_PER_GROUP * len(self._groups)
        entry_count = sum(len(group.playlist.entries) for group in self._groups.values())
        is_chart = "period" in self._columns or "rank" in self._columns
        for key, group in self._groups.items():
            playlist = group.playlist
            playlist.modified_at = playlist.modified_at or playlist.last_added_at
            if self.is_keyed:
                self._parsed.playlists += self._split_named(group, is_contiguous)
                continue
            # Years of charts are near duplicates, which would dominate the other playlists.
            if is_chart and entry_count > _MAX_PLAYLIST_LENGTH:
                return
            if len(self._groups) == 1:
                playlist.name = default_name
            elif "period" in self._columns:
                playlist.name = f"{default_name} {key[-1]}"
            self._parsed.playlists += filter(self._is_playlist, self._split_unnamed(group))

    def _split_unnamed(self, group: _Group) -> Iterator[ParsedPlaylist]:
        """Yield the playlists of `group`, which end where positions restart or a header repeats."""
        playlist, positions = group.playlist, group.positions
        entries = playlist.entries
        starts = _find_position_restarts(positions) if len(positions) == len(entries) else []
        if not (is_numbered := bool(starts)):
            starts = [start for start in self._section_names if start < len(entries)]
        for ordinal, (start, end) in enumerate(pairwise([*starts, len(entries)]), 1):
            name, part = playlist.name, entries[start:end]
            if len(starts) > 1:
                name = self._section_names.get(start) or (name and f"{name} ({ordinal})")
            if is_numbered:
                part = _sort_entries(positions[start:end], part)
            yield replace(playlist, entries=part, name=name)

    def _create_group(self, cells: list[str], row_number: int) -> _Group:
        playlist = ParsedPlaylist(
            array("i"),
            external_id=self._parse_field(cells, "playlist_id", row_number),
            owner=self._parse_field(cells, "owner", row_number),
            name=self._parse_field(cells, "playlist", row_number),
            description=self._parse_field(cells, "description", row_number),
            num_followers=self._parse_field(cells, "followers", row_number),
        )
        return _Group(playlist)

    def _split_named(self, group: _Group, is_contiguous: bool) -> Iterator[ParsedPlaylist]:
        """Yield `group` in position order: as one playlist, or as several that share a name."""
        entries, positions = group.playlist.entries, group.positions
        is_numbered = len(positions) == len(entries) and (
            "position" in self._columns or sorted(positions)[:2] in ([0, 1], [1, 2])
        )
        starts = [0]
        if "playlist" in self._columns and "playlist_id" not in self._columns:
            if is_numbered:
                starts = _find_playlist_starts(positions, entries)
            elif is_contiguous and all(
                end - start > 1 for start, end in pairwise([*group.run_starts, len(entries)])
            ):
                starts = group.run_starts
        for start, end in pairwise([*starts, len(entries)]):
            part = entries[start:end] if len(starts) > 1 else entries
            if is_numbered:
                part = _sort_entries(positions[start:end], part)
            yield replace(group.playlist, entries=part)

    def _check_genre_duplicate(self, track_index: int) -> None:
        """Raise RowError if `track_index` repeats under another genre, as in TidyTuesday."""
        track = self._parsed.tracks[track_index - self._parsed.first_track_index]
        entry = self._key, track.uri or (track.artist, track.title)
        if self._genres_by_entry.setdefault(entry, track.genres) != track.genres:
            raise RowError("repeats an entry of its playlist under another genre")

    def _is_playlist(self, playlist: ParsedPlaylist) -> bool:
        """Return False if `playlist` is only a table of features or an entire library."""
        if self._date_fields or "position" in self._columns:
            return True
        features = self._columns.keys() & FEATURES
        if "uri" not in self._columns:
            features -= _TAGGED_FEATURES
        return not features and len(playlist.entries) <= _MAX_PLAYLIST_LENGTH

    def _parse_field(self, cells: list[str], name: str, row_number: int) -> Any:
        if name not in self._columns:
            return None
        try:
            return FIELDS[name].parse(cells[self._columns[name]].strip())
        except ValueError as error:
            self._reject_value(cells, name, str(error), row_number)
            return None

    def _reject_value(self, cells: list[str], name: str, reason: str, row_number: int) -> None:
        if (cell := cells[self._columns[name]].strip()).lower() not in values.MISSING:
            self._parsed.add_rejection(f"{self._row_label} {row_number}", reason, cell, name)


def _find_position_restarts(positions: "array[int]") -> list[int]:
    """Return the index at which each run of `positions` starts; none if they give no order."""
    starts = [0] + [
        index
        for index in range(1, len(positions))
        if positions[index] == positions[0] != positions[index - 1]
    ]
    if len(starts) == 1 and len(set(positions)) >= _MIN_UNIQUE_SHARE * len(positions):
        return starts
    # Album track numbers repeat too, but are not monotonic.
    runs = [list(positions[start:end]) for start, end in pairwise([*starts, len(positions)])]
    return starts if all(sorted(run) in (run, run[::-1]) for run in runs) else []


def _sort_entries(positions: "array[int]", entries: "array[int]") -> "array[int]":
    ordered = sorted(zip(positions, entries, strict=True), key=itemgetter(0))
    return array("i", [track_index for _, track_index in ordered])


def _find_playlist_starts(positions: "array[int]", entries: "array[int]") -> list[int]:
    """Return the indexes in `entries` at which `positions` return to their minimum."""
    min_position = min(positions)
    starts = [
        index
        for index, position in enumerate(positions)
        # A duplicated row does not start a playlist.
        if position == min_position and (index == 0 or entries[index] != entries[index - 1])
    ]
    return starts if starts[:1] == [0] and len(starts) < len(entries) else [0]


def _get_section_name(heading: Rows) -> str | None:
    """Return the name in `heading`: a lone cell, or the value under a label such as `Show`."""
    rows = [[cell.strip() for cell in cells] for cells in heading]
    if len(rows) == 2:
        labelled = zip(map(normalize_name, rows[0]), rows[1], strict=False)
        return next((cell for label, cell in labelled if _SECTION_NAME.fullmatch(label)), None)
    return rows[0][0] or None if len(rows) == 1 and not any(rows[0][1:]) else None


def split_sections(
    rows: Iterable[Row],
    layout: Layout,
    parsed: ParsedFile,
    row_label: str,
    start_section: Callable[[str | None], None],
) -> Iterator[Row]:
    """Yield the `rows` of data, and call `start_section` with its name where a header repeats.

    Rows before a repeated header are a heading if they resemble those above the first header.
    """
    header, heading_length = layout.header, len(layout.heading)
    pending: deque[Row] = deque()
    for row in rows:
        row_number, cells = row
        if not (cells and cells[0].strip()) and not "".join(cells).strip():
            continue
        # Sections under headings are often typed by hand, in varying case and spacing.
        if cells == header or (heading_length and _is_same_row(cells, header)):
            heading = _pop_heading(pending, layout)
            yield from pending
            pending.clear()
            for heading_number, heading_cells in heading:
                parsed.add_rejection(
                    f"{row_label} {heading_number}", "is a heading", ", ".join(heading_cells)
                )
            parsed.add_rejection(
                f"{row_label} {row_number}", "repeats the header", ", ".join(cells)
            )
            start_section(_get_section_name([cells for _, cells in heading]))
        elif heading_length:
            pending.append(row)
            if len(pending) > heading_length:
                yield pending.popleft()
        else:
            yield row
    yield from pending


def _pop_heading(pending: deque[Row], layout: Layout) -> list[Row]:
    """Remove and return the last rows of `pending` that repeat the heading of `layout`."""
    data_types = _get_types(next((cells for cells in layout.sample if any(cells)), ()))
    candidates = list(pending)
    for offset, (_, cells) in enumerate(candidates):
        types = _get_types(cells)
        if any(
            _is_same_row(cells, original) or data_types != types == _get_types(original)
            for original in layout.heading
        ):
            for _ in candidates[offset:]:
                pending.pop()
            return candidates[offset:]
    return []


def _is_same_row(cells: Sequence[str], other_cells: Sequence[str]) -> bool:
    pairs = zip_longest(cells, other_cells, fillvalue="")
    return any(other_cells) and all(
        normalize_name(cell) == normalize_name(other_cell) for cell, other_cell in pairs
    )


def _get_types(cells: Sequence[str]) -> str:
    return "".join(map(classify_cell, cells)).rstrip(CellType.EMPTY)
