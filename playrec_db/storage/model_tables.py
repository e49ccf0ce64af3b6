"""Writes the tables of a trained model, and the record of how it was trained."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import msgspec
import pyarrow as pa
from duckdb import DuckDBPyConnection

from playrec_db.storage.sql import read_sql


@contextmanager
def registered_table(connection: DuckDBPyConnection, name: str, table: pa.Table) -> Iterator[None]:
    """Register `table` on `connection` as the view `name`, until the block exits."""
    connection.register(name, table)
    try:
        yield
    finally:
        connection.unregister(name)


def record_model(
    connection: DuckDBPyConnection, name: str, settings: Mapping[str, object], seconds: float
) -> None:
    """Record in `models` that the model `name` was trained with `settings` in `seconds`."""
    connection.execute(
        read_sql("queries/training/record"),
        {"name": name, "settings": msgspec.json.encode(settings).decode(), "seconds": seconds},
    )


def append_rows(connection: DuckDBPyConnection, table: str, *columns: Iterable[Any]) -> None:
    """Append rows to `table` in the schema `serving`, given as `columns` in the table's order."""
    if columns:
        rows = pa.table({str(index): column for index, column in enumerate(columns)})
        connection.from_arrow(rows).insert_into(f"serving.{table}")
