"""Replaces a DuckDB file atomically: writes a copy in its directory, then renames the copy."""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout

from playrec_db.errors import PlayrecError, StorageError, is_disk_full
from playrec_db.storage.attach import BLOCK_BYTES, STORAGE_VERSION, attach, check_path_encoding
from playrec_db.storage.damage import diagnose_damage
from playrec_db.storage.sql import read_sql

_UNWRITABLE_ERRNOS = {
    errno.EACCES,
    errno.EPERM,
    errno.EROFS,
    errno.ENOTDIR,
    errno.EEXIST,
    errno.ELOOP,
}


class NothingToWrite(Exception):  # noqa: N818
    """Raised inside `atomic_write` to discard the draft without an error."""


@contextmanager
def atomic_write(
    path: Path, inspect_original: Callable[[DuckDBPyConnection], object] = lambda _: None
) -> Iterator[Path]:
    """Yield the path of a draft, which replaces `path` unless the block raises.

    The draft is a copy of `path` if that exists, and the caller may use its directory meanwhile.
    `inspect_original` is called first, with a read-only connection to `path`.
    """
    target = _resolve_path(path)
    with (
        explain_write_errors(path, "name another file with --db"),
        diagnose_damage(path),
        open_workspace(target, target) as directory,
        suppress(NothingToWrite),
    ):
        draft = directory / "next_catalog.duckdb"
        with ExitStack() as stack:
            if target.exists():
                _lock_for_reading(stack.enter_context(duckdb.connect()), path, inspect_original)
                # Closing any handle on a file drops all of a process's POSIX locks on it.
                original = stack.enter_context(target.open("rb"))
                with draft.open("wb") as copy:
                    _copy_permissions(target, draft)
                    shutil.copyfileobj(original, copy, 1 << 20)
            original_state = _get_file_state(target)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if _get_file_state(target) != original_state:
                raise PlayrecError(
                    f"Another program changed {path} meanwhile, and its changes were kept: "
                    "close it and try again."
                )
            if os.name == "nt":  # Windows cannot replace a file that we hold open.
                stack.close()
            _replace_file(draft, target)


@contextmanager
def connect_writable(draft: Path) -> Iterator[DuckDBPyConnection]:
    """Yield a connection to `draft` that spills to disk to stay within PLAYREC_MEMORY_LIMIT."""
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "storage_compatibility_version": STORAGE_VERSION,
        "default_block_size": BLOCK_BYTES,
    }
    with duckdb.connect(draft, config=config) as connection:
        connection.execute("set enable_progress_bar = false")
        limit = os.environ.get("PLAYREC_MEMORY_LIMIT") or None
        try:
            connection.execute(
                "set memory_limit = ?", [_get_duckdb_memory_limit(connection, limit)]
            )
        except duckdb.Error:
            raise PlayrecError(
                f"PLAYREC_MEMORY_LIMIT must be a size such as 4GB, got {limit!r}."
            ) from None
        yield connection
        connection.execute("checkpoint")  # close() also checkpoints, but suppresses errors.


def _get_duckdb_memory_limit(connection: DuckDBPyConnection, limit: str | None) -> str:
    """Return half of `limit`. The rest is for readers, matrices and trees, which cannot spill."""
    [(duckdb_limit,)] = connection.execute(
        read_sql("queries/storage/memory_limit"), {"memory_limit": limit}
    ).fetchall()
    return str(duckdb_limit)


def _resolve_path(path: Path) -> Path:
    """Resolve the symbolic links in `path`, since a rename would replace the link itself."""
    target = Path(os.path.realpath(path))
    check_path_encoding(target)
    if target.is_symlink():
        raise StorageError(f"{path} is a symbolic link loop: name another file with --db.")
    if "?" in str(target):  # DuckDB parses the rest as options, and misplaces its WAL.
        raise StorageError(
            f"DuckDB cannot write to {target}, whose path has a question mark: rename it, or name "
            "another file with --db."
        )
    return target


@contextmanager
def open_workspace(target: Path, owner_path: Path) -> Iterator[Path]:
    """Lock `target`, and yield an empty directory beside it with the owner of `owner_path`."""
    directory = _append_suffix(target, "next")
    target.parent.mkdir(parents=True, exist_ok=True)
    lock_path = _append_suffix(target, "lock")
    with FileLock(lock_path, timeout=0):
        shutil.rmtree(directory, ignore_errors=True)  # Left by a killed writer.
        directory.mkdir(mode=0o700)  # Spill files contain catalog data.
        if owner_path.exists():
            # Files owned by root would otherwise block the catalog's owner.
            copy_owner(owner_path, lock_path)
            copy_owner(owner_path, directory)
        try:
            yield directory
        finally:
            shutil.rmtree(directory, ignore_errors=True)


def _lock_for_reading(
    connection: DuckDBPyConnection,
    path: Path,
    inspect_original: Callable[[DuckDBPyConnection], object],
) -> None:
    """Attach `path` read-only, which blocks other writers while `connection` is open."""
    attach(connection, path, "previous")
    inspect_original(connection.execute("use previous"))
    if _append_suffix(path.resolve(), "wal").exists():
        # A killed shell left the user's changes in the WAL: checkpoint them.
        connection.execute("use memory; detach previous")
        try:
            attach(connection, path, "previous", writable=True)
        except PlayrecError:
            raise PlayrecError(
                f"{path} has changes that a DuckDB shell left unfinished: stop the bot and any "
                "other reader for a moment, and try again."
            ) from None
        connection.execute("checkpoint previous; detach previous")
        attach(connection, path, "previous")


def _get_file_state(target: Path) -> tuple[object, ...] | None:
    if not target.exists():
        return None
    status = target.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, _append_suffix(target, "wal").exists()


def _copy_permissions(original: Path, copy: Path) -> None:
    copy_owner(original, copy)
    # The writer must be able to change its copy of a read-only file.
    copy.chmod(original.stat().st_mode | stat.S_IWUSR)


def copy_owner(original: Path, copy: Path) -> None:
    """Give `copy` the group and owner of `original`, where this user is permitted to."""
    if sys.platform != "win32":
        status = original.stat()
        with suppress(OSError):
            os.chown(copy, -1, status.st_gid, follow_symlinks=False)
            os.chown(copy, status.st_uid, -1, follow_symlinks=False)


def _replace_file(draft: Path, target: Path) -> None:
    if target.exists():
        shutil.copymode(target, draft)
    # The WAL of a deleted file must not be replayed into this one.
    _append_suffix(target, "wal").unlink(missing_ok=True)
    try:
        draft.replace(target)
    except PermissionError:
        raise PlayrecError(
            f"{target} is in use and cannot be replaced: stop the bot and any DuckDB client, "
            "then try again."
        ) from None


def _append_suffix(target: Path, suffix: str) -> Path:
    return target.with_name(f"{target.name}.{suffix}")


@contextmanager
def explain_write_errors(path: Path, advice: str) -> Iterator[None]:
    """Translate failures to write `path` into PlayrecError, with `advice` for an invalid path."""
    try:
        yield
    except PlayrecError:
        raise
    except Timeout:
        raise PlayrecError(
            f"Another playrec is writing to {path}: try again when it has finished."
        ) from None
    except (duckdb.OutOfMemoryException, MemoryError):
        raise PlayrecError(
            f"Out of memory; {path} is unchanged: raise PLAYREC_MEMORY_LIMIT if it is set, "
            "or free some memory and disk space."
        ) from None
    except Exception as error:
        if isinstance(error, duckdb.ConstraintException) and "foreign key" in str(error):
            raise PlayrecError(
                f"A table of yours has a foreign key to a row that would change, so {path} is "
                "unchanged: recreate that table without the key."
            ) from None
        if is_disk_full(error):
            raise PlayrecError(
                f"The disk is full, and {path} is unchanged: free space for a second copy of it "
                "and try again."
            ) from None
        if isinstance(error, OSError) and error.errno in _UNWRITABLE_ERRNOS:
            raise PlayrecError(f"{path} cannot be written ({error.strerror}): {advice}.") from None
        raise
