"""Reads Parquet tables. This module is imported lazily, since Arrow is slow to import."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import pyarrow as pa
from pyarrow import compute, parquet

from playrec_db.sources.files.documents import Document
from playrec_db.sources.files.layout import Layout, Row, find_layout
from playrec_db.sources.files.parsed_file import ParsedFile
from playrec_db.sources.files.plays import BATCH_ROWS, Batch, read_plays
from playrec_db.sources.files.readers.records import format_cell
from playrec_db.sources.files.table import SAMPLE_ROWS, read_layout, read_table

_CASTABLE_TYPE_CHECKS = (
    pa.types.is_string,
    pa.types.is_large_string,
    pa.types.is_integer,
    pa.types.is_floating,
)


def read_parquet(document: Document, parsed: ParsedFile, mapping: Mapping[str, str]) -> None:
    """Parse the Parquet file `document` into `parsed`, with the columns that `mapping` assigns."""
    batches = _read_batches(document)
    if (first := next(batches, None)) is None:
        return
    header, batches = first.schema.names, chain([first], batches)
    head_rows = [
        header,
        *(cells for _, cells in _convert_to_rows(document, [first.slice(0, SAMPLE_ROWS)])),
    ]
    if (layout := find_layout(head_rows, mapping)) and layout.is_history:
        layout = read_layout(document, head_rows, parsed, mapping)
        read_plays(document, layout, _convert_to_columns(document, batches, layout), parsed, "row")
    else:
        read_table(
            document, chain([(0, header)], _convert_to_rows(document, batches)), parsed, mapping
        )


def _read_batches(document: Document) -> Iterator[pa.RecordBatch]:
    data = pa.py_buffer(document.read_into(bytearray()))
    with document.translate_errors(pa.ArrowException):
        metadata = parquet.read_metadata(pa.BufferReader(data))
        _check_size(document, metadata)
        # Dictionary encoding can expand without bound, so measure it before decoding.
        names = metadata.schema.to_arrow_schema().names
        file = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=names)
        text_bytes = 0
        for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
            batch.validate(full=True)
            text_bytes += sum(map(_count_text_bytes, batch.columns))
            document.check_size(text_bytes, document.limits.unpacked_bytes)
            yield batch


def _convert_to_rows(document: Document, batches: Iterable[pa.RecordBatch]) -> Iterator[Row]:
    row_number = 0
    for batch in batches:
        with document.translate_errors(pa.ArrowException):
            columns = [_cast_to_strings(column).to_pylist() for column in batch.columns]
        for cells in zip(*columns, strict=True):
            row_number += 1
            yield row_number, list(cells)


def _convert_to_columns(
    document: Document, batches: Iterable[pa.RecordBatch], layout: Layout
) -> Iterator[Batch]:
    """Yield `batches` with the columns that `layout` uses as strings, except a play's timestamp."""
    used_indexes, time_index = set(layout.columns.values()), layout.columns["played_at"]
    for batch in batches:
        document.count_rows(batch.num_rows)
        with document.translate_errors(pa.ArrowException):
            columns = [
                _cast_to_strings(column)
                if index in used_indexes
                and not (index == time_index and pa.types.is_timestamp(column.type))
                else column
                for index, column in enumerate(batch.columns)
            ]
        yield range(document.row_count - batch.num_rows + 1, document.row_count + 1), columns


def _check_size(document: Document, metadata: parquet.FileMetaData) -> None:
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    unpacked_bytes = sum(chunk.total_uncompressed_size + chunk.num_values for chunk in chunks)
    document.check_size(unpacked_bytes, document.limits.unpacked_bytes)


def _count_text_bytes(column: pa.Array) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    lengths = compute.binary_length(column.dictionary).take(column.indices)
    return int(compute.sum(lengths).as_py() or 0)


def _cast_to_strings(column: pa.Array) -> pa.Array:
    """Convert `column` to strings. Arrow's cast gives "0.1" for a float32, not "0.10000000149"."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_timestamp(column.type):  # In UTC, so that no table of zones is needed.
        column = column.cast(pa.timestamp("us"), safe=False)
    if not any(is_type(column.type) for is_type in _CASTABLE_TYPE_CHECKS):
        return pa.array(map(format_cell, column.to_pylist()), pa.string())
    if pa.types.is_floating(column.type):
        column = compute.if_else(compute.is_nan(column), None, column)
    return column.cast(pa.string()).fill_null("")
