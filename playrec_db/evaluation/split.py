"""Splits a catalog into test queries and a scratch catalog without their hidden tracks."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from playrec_db.errors import PlayrecError
from playrec_db.evaluation.plan import EvaluationPlan
from playrec_db.storage.attach import attach
from playrec_db.storage.sql import install, read_sql
from playrec_db.storage.writer import write_catalog


def split_catalog(connection: DuckDBPyConnection, plan: EvaluationPlan, scratch_path: Path) -> None:
    """Split the catalog attached as `source` by `plan`, into `requests` and `scratch_path`."""
    for name in ("protocol", "seed", "playlists", "validation"):
        connection.execute(f"set variable {name} = ?", [getattr(plan, name)])
    install(connection, "macros/evaluation", "models/evaluation/split")
    if not connection.execute("from requests limit 1").fetchall():
        raise PlayrecError(
            "The catalog has too few playlists of 10 to 250 tracks to test on: "
            "add more with `playrec load FILE...`."
        )
    with write_catalog(scratch_path, create=True):
        pass  # Create an empty catalog.
    attach(connection, scratch_path, "scratch", writable=True)
    connection.execute(read_sql("queries/evaluation/scratch_catalog"))
    connection.execute("detach scratch")
