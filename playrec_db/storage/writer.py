"""Opens a catalog for writing. Every change to a catalog goes through `open_draft`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from playrec_db.errors import StorageError
from playrec_db.storage.atomic_write import NothingToWrite, atomic_write, connect_writable
from playrec_db.storage.macros import install_macros, is_servable
from playrec_db.storage.migrate import migrate_catalog, upgrade_file_format
from playrec_db.storage.sql import install, run_script
from playrec_db.storage.version import (
    COMPATIBLE_REVISIONS,
    REVISIONS,
    build_outdated_error,
    check_version,
)

__all__ = ["Draft", "NothingToWrite", "drop_models", "is_trained", "open_draft", "write_catalog"]


@dataclass(frozen=True)
class Draft:
    """A writable copy of the catalog at `path`, migrated to the current revision."""

    path: Path
    connection: DuckDBPyConnection
    was_trained: bool
    # The settings of the last training, read before any change can drop the models.
    train_settings: dict[str, object]

    @property
    def needs_retraining(self) -> bool:
        """Whether the original was trained, and the draft has no servable models."""
        return self.was_trained and not is_servable(self.connection)


@contextmanager
def open_draft(path: Path, create: bool = False) -> Iterator[Draft]:
    """Yield a draft of the catalog at `path`, which replaces it unless the block raises.

    With `create`, a missing catalog is created. A draft that has lost the original's models is
    rejected, since a server may be reading `path`: the caller must retrain it inside the block.
    """
    if not create and not path.exists():
        raise StorageError(
            f"There is no catalog at {path}: make one with `playrec load FILE...`, "
            "or try `playrec demo`."
        )
    revision, was_trained, was_servable = None, False, False

    def inspect_original(original: DuckDBPyConnection) -> None:
        nonlocal revision, was_trained, was_servable
        revision, was_trained = check_version(original, path), is_trained(original)
        was_servable = revision in COMPATIBLE_REVISIONS and is_servable(original)

    with atomic_write(path, inspect_original) as draft_path:
        is_outdated = revision not in (None, *COMPATIBLE_REVISIONS)
        if is_outdated:
            upgrade_file_format(draft_path)
        with connect_writable(draft_path) as connection:
            install(connection, "macros/names", "macros/index")
            if revision != REVISIONS[-1]:
                migrate_catalog(connection, revision)
            if is_outdated:
                from playrec_db.storage.derivation.pipeline import Change, derive_catalog

                run_script(connection, "queries/derive/refresh_keys")
                derive_catalog(connection, Change.REWRITTEN)
            draft = Draft(path, connection, was_trained, _read_train_settings(connection))
            yield draft
            if is_outdated and draft.needs_retraining:
                raise build_outdated_error(path)
            if was_servable and draft.needs_retraining:
                raise StorageError(
                    f"The change would leave {path} without its trained models, so it was not "
                    "saved: use `playrec train` to replace them."
                )
            install_macros(connection)


@contextmanager
def write_catalog(path: Path, create: bool = False) -> Iterator[DuckDBPyConnection]:
    """Yield the connection of `open_draft(path, create)`."""
    with open_draft(path, create) as draft:
        yield draft.connection


def _read_train_settings(connection: DuckDBPyConnection) -> dict[str, object]:
    rows = connection.execute(
        "select settings from models where name = 'playlist_index'"
    ).fetchall()
    return dict(json.loads(rows[0][0])) if rows else {}


def is_trained(connection: DuckDBPyConnection) -> bool:
    """Return whether the catalog of `connection` has models, servable or not."""
    return bool(connection.execute("select name from models").fetchall())


def drop_models(connection: DuckDBPyConnection) -> None:
    """Drop the trained tables of `connection`, and free their blocks for reuse."""
    connection.execute("drop schema if exists serving cascade")
    connection.execute("delete from models")
    connection.execute("checkpoint")
