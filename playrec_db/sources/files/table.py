"""Parses rows of text, from any format, into tracks and either playlists or plays."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import itemgetter

from playrec_db.sources.files.cell_types import is_description_column
from playrec_db.sources.files.columns import DESCRIPTION_FIELD, normalize_name, parse_column_number
from playrec_db.sources.files.documents import REPLACEMENT_CHARACTER, Document
from playrec_db.sources.files.grouping import PlaylistGrouper, split_sections
from playrec_db.sources.files.headerless import Sample
from playrec_db.sources.files.layout import MAX_HEADER_ROWS, Layout, Row, find_layout
from playrec_db.sources.files.limits import MAX_COLUMNS
from playrec_db.sources.files.parsed_file import ParsedFile, UnsupportedFileError
from playrec_db.sources.files.track_parser import RowError, TrackParser

SAMPLE_ROWS = 1000
# Larger batches increase the time spent in garbage collection.
_COUNT_BATCH_SIZE = 100
# Without one of these, a row names no track or no playlist.
_KEY_FIELDS = ("artist", "title", DESCRIPTION_FIELD, "playlist", "playlist_id")


def build_no_header_error(
    document: Document, rows: Iterable[Sequence[str]]
) -> UnsupportedFileError:
    """Return the error for a table whose first `rows` identify no tracks, with a `--map` for it."""
    sample = Sample([cells[:MAX_COLUMNS] for cells in islice(rows, 2 * MAX_HEADER_ROWS)])
    first_row = sample.rows[0] if sample.rows else []
    first_row_text = ", ".join(cell.strip('"') for cell in first_row)[:200]
    problem = (
        f"has no column of Spotify track ids, nor of artists and titles (it has {first_row_text!r})"
    )
    advice = "add a header that names `artist` and `title`, or give"
    if not (suggestion := _suggest_columns(sample)):
        return document.build_unsupported_error(
            f"{problem}: {advice} --map artist=COLUMN --map title=COLUMN, where COLUMN is a name "
            "or a number counted from 1. If it has no artists at all, export it again with them, "
            "or use another file of the same export"
        )
    # A name also says that the first row is a header, which text alone may not show.
    has_header = sample.is_data_row(first_row) is False
    example = sample.rows[-1]
    options = " ".join(
        "--map " + shlex.quote(f"{name}={(has_header and first_row[index]) or index + 1}")
        for name, index in suggestion.items()
    )
    preview = " and ".join(f"{example[i][:60]!r} as {name}" for name, i in suggestion.items())
    return document.build_unsupported_error(
        f"{problem}: {advice} each column by its name or number. For example, {options} reads "
        f"{preview}"
    )


def _suggest_columns(sample: Sample) -> dict[str, int]:
    """Return the most likely name columns in `sample`, to suggest in an error message."""
    indexes = sample.get_text_columns()
    for index in indexes:
        if is_description_column([row[index] for row in sample.rows[1:] or sample.rows]):
            return {DESCRIPTION_FIELD: index}
    if len(indexes) not in (2, 3):
        return {}
    artist, *_, title = sorted(indexes, key=sample.count_distinct)
    return {"artist": artist, "title": title}


def read_layout(
    document: Document,
    head_rows: Sequence[Sequence[str]],
    parsed: ParsedFile,
    mapping: Mapping[str, str],
) -> Layout:
    """Return the layout of `head_rows` under `mapping`, and record its columns in `parsed`."""
    layout = find_layout(head_rows, mapping)
    # Reject ambiguous layouts in directories, which may hold logs and browser histories.
    if not layout or (layout.is_ambiguous and document.is_discovered):
        raise build_no_header_error(document, head_rows[:MAX_HEADER_ROWS])
    if len(layout.header) > MAX_COLUMNS:
        raise document.build_error(
            f"is over the limit of {MAX_COLUMNS} columns: drop those not needed"
        )
    if "ms_played" in layout.columns and not layout.is_history:
        raise document.build_unsupported_error(
            "is a listening history with no time of play that can be read: write times as "
            "2024-12-31 23:59, or give --map played_at=COLUMN"
        )
    parsed.columns += layout.header
    header_names = set(
        map(normalize_name, layout.header if any(layout.header) else layout.sample[0])
    )
    parsed.mapped_columns |= {
        column
        for column in mapping.values()
        if normalize_name(column) in header_names
        or parse_column_number(column) in layout.columns.values()
    }
    if not any(layout.header):
        parsed.file_format = "a table with no header"
        parsed.is_inferred = layout.has_names and not parsed.mapped_columns
    for index in layout.get_unassigned_columns():
        name = layout.header[index].strip() or f"column {index + 1}"
        # An unnamed first column beside named ones only numbers the rows.
        is_index = index == 0 and not layout.names[0] and any(layout.names)
        if layout.get_cells(index) and not is_index and name not in parsed.unused_columns:
            parsed.unused_columns.append(name)
    return layout


def read_table(
    document: Document,
    rows: Iterable[Row],
    parsed: ParsedFile,
    mapping: Mapping[str, str],
    row_label: str = "row",
    default_name: str | None = None,
) -> None:
    """Parse the `rows` of `document` into `parsed`, with the columns that `mapping` assigns.

    `row_label` precedes the row number in rejections. `default_name` names the playlist if the
    table does not.
    """
    rows = _count_rows(document, iter(rows))
    head_rows = list(islice(rows, SAMPLE_ROWS))
    layout = read_layout(document, [cells for _, cells in head_rows], parsed, mapping)
    grouper = PlaylistGrouper(layout, parsed, row_label)
    body = split_sections(
        chain(head_rows[layout.start :], rows), layout, parsed, row_label, grouper.start_section
    )
    body = _pad_rows(body, layout.header, parsed, row_label)
    if document.violated_encoding:
        body = drop_undecodable(body, layout, document, parsed, row_label)
    if layout.is_history:
        from playrec_db.sources.files import plays  # Arrow is slow to import.

        plays.read_plays(document, layout, plays.batch_rows(body), parsed, row_label)
    else:
        _read_entries(body, TrackParser(layout), grouper, parsed, row_label)
        grouper.emit_playlists(default_name or document.title)


def _count_rows(document: Document, rows: Iterator[Row]) -> Iterator[Row]:
    while batch := list(islice(rows, _COUNT_BATCH_SIZE)):
        document.count_rows(len(batch))
        yield from batch


def _pad_rows(
    rows: Iterable[Row], header: list[str], parsed: ParsedFile, row_label: str
) -> Iterator[Row]:
    """Yield `rows` padded to the width of `header`, and reject those with extra values."""
    width = len(header)
    for row_number, cells in rows:
        if len(cells) == width:
            yield row_number, cells
        elif "".join(cells[width:]).strip():
            parsed.add_rejection(
                f"{row_label} {row_number}", "has more cells than the header", ", ".join(cells)
            )
        else:
            yield row_number, (cells + [""] * width)[:width]


def drop_undecodable(
    rows: Iterable[Row], layout: Layout, document: Document, parsed: ParsedFile, row_label: str
) -> Iterator[Row]:
    """Yield `rows` without undecodable values; drop the row if such a value is a key field."""
    reason = f"is not {document.violated_encoding} text (--encoding sets another encoding)"
    for row_number, cells in rows:
        fields = [
            name for name, index in layout.columns.items() if REPLACEMENT_CHARACTER in cells[index]
        ]
        if any(name in _KEY_FIELDS for name in fields):
            parsed.add_rejection(
                f"{row_label} {row_number}", reason, ", ".join(filter(None, cells))
            )
            continue
        for name in fields:
            parsed.add_rejection(
                f"{row_label} {row_number}", reason, cells[layout.columns[name]], name
            )
            cells[layout.columns[name]] = ""
        yield row_number, cells


def _read_entries(
    rows: Iterable[Row],
    parser: TrackParser,
    grouper: PlaylistGrouper,
    parsed: ParsedFile,
    row_label: str,
) -> None:
    track_indexes: dict[str, int] = {}
    # With one index, itemgetter would give no tuple.
    get_track_cells = itemgetter(*parser.indexes, parser.indexes[0])
    for row_number, cells in rows:
        try:
            grouper.select_playlist(cells)
            # Only a table of several playlists repeats tracks often enough to justify a cache.
            track_key = "\0".join(get_track_cells(cells)[:-1]) if grouper.is_keyed else ""
            if (track_index := track_indexes.get(track_key)) is None:
                track_index = parsed.add_track(
                    parser.parse_row(cells, f"{row_label} {row_number}", parsed)
                )
                if grouper.is_keyed:
                    track_indexes[track_key] = track_index
            grouper.append_entry(track_index, cells, row_number)
        except RowError as error:
            parsed.add_rejection(f"{row_label} {row_number}", str(error), ", ".join(cells))
