"""Replaces a database file without reading it, in a way that can be rolled back."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from playrec_db.errors import PlayrecError
from playrec_db.storage.atomic_write import explain_write_errors, open_workspace

# DuckDB's log, and SQLite's logs and index. A stale one would be applied to the new file.
_SIDECAR_SUFFIXES = (".wal", "-wal", "-shm", "-journal")


@contextmanager
def stage_file(target: Path, owner_path: Path, keep_lock: bool = False) -> Iterator[Path]:
    """Yield the path of a draft for `target`, in a private directory under the writers' lock.

    The directory and the lock get the owner of `owner_path`. The lock file is deleted at the end,
    unless `keep_lock` is set.
    """
    target = Path(os.path.realpath(target))
    if target.is_dir():
        raise PlayrecError(f"{target} is a directory, where a file is expected: move it away.")
    with (
        explain_write_errors(target, "check the directory and its permissions"),
        ExitStack() as cleanup,
        open_workspace(target, owner_path) as directory,
    ):
        if not keep_lock:
            cleanup.callback(_delete_lock, target)
        yield directory / "draft"


@contextmanager
def swap_file(draft: Path, target: Path) -> Iterator[None]:
    """Rename `draft`, from `stage_file`, onto `target`. Roll that back if the block raises."""
    target = Path(os.path.realpath(target))
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    with ExitStack() as rollback:
        try:
            for suffix in _SIDECAR_SUFFIXES:
                if (sidecar := Path(f"{target}{suffix}")).exists():
                    moved = sidecar.replace(draft.with_name(f"previous{suffix}"))
                    rollback.callback(moved.replace, sidecar)
            if target.exists():
                rollback.callback(
                    _keep_previous(target, draft.with_name("previous")).replace, target
                )
            else:
                rollback.callback(target.unlink, missing_ok=True)
            draft.replace(target)
        except PermissionError:
            raise PlayrecError(
                f"{target} is in use or protected, so nothing was replaced: stop the bot and any "
                "database client, check the file's owner, and try again."
            ) from None
        yield
        rollback.pop_all()
    _sync_directory(target.parent)


def _keep_previous(target: Path, previous: Path) -> Path:
    """Make `target` available as `previous`. With a hard link, `target` never ceases to exist."""
    try:
        previous.hardlink_to(target)
    except OSError:
        target.replace(previous)
    return previous


def _delete_lock(target: Path) -> None:
    with suppress(OSError):
        Path(f"{target}.lock").unlink()


def _sync_directory(directory: Path) -> None:
    """Make the renames in `directory` durable, where the platform supports that."""
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
