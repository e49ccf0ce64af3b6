"""Overrides DuckDB's settings for the duration of one job."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from duckdb import DuckDBPyConnection

from playrec_db.storage.sql import read_sql


@contextmanager
def override_setting(
    connection: DuckDBPyConnection, name: Literal["threads", "memory_limit"], value: object
) -> Iterator[None]:
    """Set `name` to `value` within the block. It stays set if the block raises."""
    [(previous,)] = connection.execute("select current_setting(?)", [name]).fetchall()
    connection.execute(f"set {name} = ?", [value])
    yield
    connection.execute(f"set {name} = ?", [previous])


@contextmanager
def limit_cache(connection: DuckDBPyConnection) -> Iterator[None]:
    """Lower the memory limit of `connection`, to leave room for Python's matrices."""
    [(share,)] = connection.execute(read_sql("queries/storage/cache_limit")).fetchall()
    with override_setting(connection, "memory_limit", share):
        yield
