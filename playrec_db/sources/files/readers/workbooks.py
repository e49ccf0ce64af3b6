"""Reads Excel workbooks, in which each sheet may be a table."""

import io
import re
from collections.abc import Iterator, Mapping
from functools import reduce
from zipfile import ZipFile

from playrec_db.sources.files.columns import DISLIKED_LIST, normalize_name
from playrec_db.sources.files.documents import Document
from playrec_db.sources.files.layout import MAX_HEADER_ROWS, Row, find_layout
from playrec_db.sources.files.parsed_file import ParsedFile
from playrec_db.sources.files.readers.records import format_cell
from playrec_db.sources.files.table import build_no_header_error, read_table

_CELL = re.compile(rb"""\br=["']([A-Za-z]{1,7})(\d{1,12})["']""")


def read_workbook(document: Document, parsed: ParsedFile, mapping: Mapping[str, str]) -> None:
    """Parse each sheet of `document` that has tracks into `parsed`, with `mapping`."""
    with document.translate_errors():
        sheets = dict(_read_sheets(document))
    head_rows_by_sheet = {
        name: [cells for _, cells in rows[: 2 * MAX_HEADER_ROWS]] for name, rows in sheets.items()
    }
    layouts = {
        name: layout
        for name, head_rows in head_rows_by_sheet.items()
        if (layout := find_layout(head_rows, mapping))
    }
    tables = [name for name, layout in layouts.items() if not layout.is_ambiguous] or list(layouts)
    if not tables:
        longest_sheet: list[list[str]] = max(head_rows_by_sheet.values(), key=len, default=[])
        raise build_no_header_error(document, longest_sheet)
    for name, rows in sheets.items():
        if name in tables and len(tables) > 1 and DISLIKED_LIST.search(normalize_name(name)):
            parsed.add_rejection(f"sheet {name}", "stands for a sheet of disliked tracks", name)
        elif name not in tables and any(map(any, head_rows_by_sheet[name])):
            parsed.add_rejection(
                f"sheet {name}", "stands for a sheet with no table of tracks", name
            )
        elif tables == [name]:
            read_table(document, rows, parsed, mapping)
        elif name in tables:
            read_table(document, rows, parsed, mapping, f"sheet {name}, row", name)


def _read_sheets(document: Document) -> Iterator[tuple[str, list[Row]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    data = document.read_into(bytearray())
    _check_size(document, ZipFile(io.BytesIO(data)))
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            yield (
                name,
                [
                    (row_number, list(map(format_cell, row)))
                    for row_number, row in enumerate(rows, 1)
                ],
            )
    except BaseException as error:
        # A panic in the library's Rust is no Exception, and has no class to import.
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            raise document.build_corruption_error(error) from None
        raise


def _check_size(document: Document, archive: ZipFile) -> None:
    """Check the size of `archive` first: sheets load as dense grids, which can take gigabytes."""
    if "xl/workbook.xml" not in archive.namelist():
        raise document.build_unsupported_error(
            "is a zip in a zip, or a document but not xlsx: unpack it or save as xlsx"
        )
    members = archive.infolist()
    document.unpacked_bytes = sum(member.file_size for member in members)
    document.check_size(document.unpacked_bytes, document.limits.in_memory_bytes)
    cell_count = max_text_bytes = 0
    for member in members:
        xml, height, width = archive.read(member), 0, 0
        for cell in _CELL.finditer(xml):
            column = reduce(lambda total, letter: total * 26 + letter % 32, cell[1], 0)
            height, width = max(height, int(cell[2])), max(width, column)
        cell_count += max(height * width, xml.count(b"<c"))
        if "sharedstrings" in member.filename.lower():
            max_text_bytes = max(map(len, xml.split(b"si>")))
    if (
        cell_count > document.limits.cells
        or cell_count * max_text_bytes > 32 * document.limits.in_memory_bytes
    ):
        raise document.build_error(
            f"is over the limit of {document.limits.cells:,} short cells: save it as CSV"
        )
