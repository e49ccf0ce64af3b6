"""Checks a catalog's format version."""

from pathlib import Path

import duckdb

from playrec_db.errors import StorageError

# Every migration in migrations/catalog, oldest first.
REVISIONS = ("0001", "0002", "0003", "0004")
# Those with today's records and derived tables, which migrate without derivation or training.
COMPATIBLE_REVISIONS = ("0003", "0004")


def check_version(connection: duckdb.DuckDBPyConnection, path: Path) -> str:
    """Return the revision of the catalog at `path`. Raise if it is newer, or not a catalog."""
    try:
        [(revision,)] = connection.execute("select version_num from playrec_version").fetchall()
    except (duckdb.CatalogException, duckdb.BinderException, ValueError):
        raise StorageError(
            f"{path} is a DuckDB file but not a playrec catalog: name another file with --db."
        ) from None
    if revision not in REVISIONS:
        raise StorageError(f"{path} was written by a newer playrec: upgrade playrec to use it.")
    return str(revision)


def build_outdated_error(path: Path) -> StorageError:
    return StorageError(f"{path} is from an earlier playrec: run `playrec train` to update it.")
