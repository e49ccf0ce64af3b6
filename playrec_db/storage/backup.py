"""The catalog's part of a backup or restore, and the file operations that the bot's part shares."""

import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from playrec_db.errors import FileLockedError, StorageError
from playrec_db.storage.atomic_write import copy_owner
from playrec_db.storage.attach import attach
from playrec_db.storage.checksums import verify_blocks
from playrec_db.storage.replacement import stage_file as stage_file
from playrec_db.storage.replacement import swap_file as swap_file
from playrec_db.storage.version import check_version


def copy_catalog(source: Path, draft: Path) -> None:
    """Copy `source` and its write-ahead log to the single file `draft`, and verify the copy."""
    # playrec's writers replace the file by rename. Attaching it locks out any other writer.
    with duckdb.connect() as connection:
        attach(connection, source, "source")
        # A DuckDB process that crashed leaves its last changes in the write-ahead log.
        if has_wal := (wal_path := Path(f"{source.resolve()}.wal")).exists():
            shutil.copyfile(wal_path, f"{draft}.wal")
        shutil.copyfile(source, draft)
        with alias_path(draft, source):
            verify_blocks(draft)
        check_version(connection.execute("use source"), source)
    if has_wal:
        with duckdb.connect(draft) as connection:
            connection.execute("checkpoint")


def check_no_writer(catalog: Path) -> None:
    """Raise if `catalog` is open for writing: that writer's log would apply to the new file."""
    with duckdb.connect() as connection:
        try:
            attach(connection, catalog, "target")
        except FileLockedError:
            raise
        except StorageError:
            return


def set_access(draft: Path, owner_path: Path, mode: int) -> None:
    """Give `draft` the owner of `owner_path` and the permission bits `mode`."""
    copy_owner(owner_path, draft)
    draft.chmod(mode)


def get_mode(path: Path) -> int:
    """Return the permission bits of `path`."""
    return stat.S_IMODE(path.stat().st_mode)


@contextmanager
def alias_path(temporary_path: Path, shown_path: Path) -> Iterator[None]:
    """Replace `temporary_path` with `shown_path` in the message of a StorageError."""
    try:
        yield
    except StorageError as error:
        error.args = (str(error).replace(str(temporary_path), str(shown_path)),)
        raise
