"""Limits the lifetime of temporary tables, which shadow a user's tables of the same name."""

from collections.abc import Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

from playrec_db.storage.sql import read_sql


@contextmanager
def scratch_space(connection: DuckDBPyConnection) -> Iterator[None]:
    """Drop the temporary tables and views that the block creates, unless it raises."""
    listing = read_sql("queries/storage/temporary_objects")
    before = set(connection.execute(listing).fetchall())
    yield
    for kind, name in set(connection.execute(listing).fetchall()) - before:
        connection.execute(f'drop {kind} temp.main."{name}"')
