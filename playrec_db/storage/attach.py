"""Attaches a DuckDB file, and translates the errors of doing so."""

import os
import re
from pathlib import Path

import duckdb

from playrec_db.errors import DamagedFileError, FileLockedError, StorageError
from playrec_db.storage.damage import report_damage

# Requests fetch scattered rows, and each costs the reading of a block. DuckDB's own are 256 KB.
BLOCK_BYTES = 32768
# The newest format that DuckDB 1.5 reads. In older ones a stored macro loses `materialized`.
STORAGE_VERSION = "v1.5.0"


def attach(
    connection: duckdb.DuckDBPyConnection, path: Path, name: str, writable: bool = False
) -> None:
    """Attach the file at `path` to `connection` as `name`. With `writable`, it may be created."""
    check_path_encoding(path.absolute())
    quoted = str(path.absolute()).replace("'", "''")  # `attach` takes no parameters.
    access = f"read_write, storage_version '{STORAGE_VERSION}'" if writable else "read_only"
    if writable and not path.exists():
        access += f", block_size {BLOCK_BYTES}"
    try:
        with report_damage(path):
            connection.execute(f"attach '{quoted}' as {name} (type duckdb, {access})")
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0]
        if re.search("lock on file|another process|already open|handle conflict", cause):
            raise FileLockedError(
                f"Another program has {path} open for writing: close it and try again. "
                "`duckdb -readonly` opens a catalog without getting in the way."
            ) from None
        if "version number" in cause:
            raise StorageError(
                f"{path} was written by a newer DuckDB: upgrade playrec to use it."
            ) from None
        if "Permission denied" in cause:
            raise StorageError(f"{path} may not be read: name another file with --db.") from None
        if re.search(r"\bWAL\b", cause):
            raise StorageError(
                f"The write-ahead log {path}.wal is damaged, or belongs to another file: "
                "move it away and try again."
            ) from None
        raise DamagedFileError(
            path,
            "DuckDB cannot open it",
            f"{path} is not a playrec catalog, or is damaged: name another file with --db, or run "
            "`playrec restore DIRECTORY --replace` on a backup.",
        ) from None


def check_path_encoding(path: Path) -> None:
    """Raise unless `path` is valid UTF-8, as DuckDB requires."""
    if re.search("[\ud800-\udfff]", str(path)):
        raise StorageError(
            f"DuckDB cannot open {os.fsencode(path).decode(errors='replace')}, whose path is not "
            "UTF-8: rename it, or name another file with --db."
        )
