"""The file beside a catalog that holds its evaluation runs."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from playrec_db.errors import PlayrecError
from playrec_db.storage.attach import attach
from playrec_db.storage.sql import install


def get_runs_path(catalog_path: Path) -> Path:
    return catalog_path.with_name(f"{catalog_path.name.removesuffix('.duckdb')}.evaluation.duckdb")


def attach_runs(connection: DuckDBPyConnection, catalog_path: Path) -> None:
    """Attach the runs of `catalog_path` as `evaluation`, whose tables exist even if empty."""
    path = get_runs_path(catalog_path)
    if not path.exists():
        connection.execute("attach ':memory:' as evaluation")
        with connection.cursor() as cursor:
            install(cursor.execute("use evaluation"), "models/runs")
        return
    try:
        attach(connection, path, "evaluation")
    except PlayrecError:
        raise PlayrecError(
            f"The runs in {path} cannot be read: close any program that has the file open for "
            "writing, or move it away if it is damaged."
        ) from None
