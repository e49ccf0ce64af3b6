"""Applies the SQL files in migrations/catalog to a catalog."""

from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection, StatementType

from playrec_db.errors import StorageError
from playrec_db.paths import MIGRATIONS_DIRECTORY
from playrec_db.storage.attach import attach
from playrec_db.storage.version import REVISIONS

_DIRECTORY = MIGRATIONS_DIRECTORY / "catalog"


def upgrade_file_format(path: Path) -> None:
    """Rewrite the header of the file at `path` to the storage version that `attach` sets."""
    with duckdb.connect() as connection:
        attach(connection, path, "draft", writable=True)
        connection.execute("create schema if not exists draft.internal; checkpoint draft")


def migrate_catalog(connection: DuckDBPyConnection, revision: str | None) -> None:
    """Apply every migration after `revision`, which is None for an empty file."""
    pending = REVISIONS[REVISIONS.index(revision) + 1 :] if revision else REVISIONS
    try:
        for pending_revision in pending:
            [path] = _DIRECTORY.glob(f"{pending_revision}_*.sql")
            _run_migration(connection, path.read_text(encoding="utf-8"))
    except (duckdb.CatalogException, duckdb.DependencyException) as error:
        cause = str(error).partition("\n")[0].rstrip("!")
        raise StorageError(
            f"An object that was added to the catalog blocks its migration ({cause}): rename or "
            "drop it with `duckdb`, and try again."
        ) from None
    connection.execute("truncate playrec_version")
    connection.execute("insert into playrec_version values (?)", [REVISIONS[-1]])
    _run_migration(connection, (_DIRECTORY / "comments.sql").read_text(encoding="utf-8"))


def _run_migration(connection: DuckDBPyConnection, script: str) -> None:
    """Run `script` in one transaction. Each row of a select is a further statement to run."""
    connection.begin()
    for statement in connection.extract_statements(script):
        rows = connection.execute(statement).fetchall()
        if statement.type == StatementType.SELECT:
            for (generated_statement,) in rows:
                connection.execute(generated_statement)
    connection.commit()
