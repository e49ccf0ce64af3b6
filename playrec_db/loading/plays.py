"""Derives sessions from large tables of plays, entirely in SQL."""

from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from playrec_db.loading.removal import delete_sources, remove_demo
from playrec_db.loading.sources import add_source, find_source_ids
from playrec_db.storage.derivation.pipeline import Change, derive_catalog
from playrec_db.storage.derivation.sessions import derive_sessions
from playrec_db.storage.scratch import scratch_space
from playrec_db.storage.sql import run_script


def add_plays(
    connection: DuckDBPyConnection, name: str, plays: DuckDBPyRelation | Sequence[Path]
) -> int:
    """Add `plays` as the source `name`, without deduplication, and return its session count.

    `plays` is a relation of this connection, or Parquet files. Its columns are listener,
    played_at (the start, in UTC), artists (a list, lead first) and title, and any of album, mbid,
    uri, isrc, duration_ms and played_ms. An existing `name` is not added again.
    Only the sessions are stored, without plays or listener ids.
    """
    if find_source_ids(connection, [name]):
        return 0
    remove_demo(connection)
    with scratch_space(connection):
        if not isinstance(plays, DuckDBPyRelation):
            plays = connection.read_parquet([str(path) for path in plays])
        connection.register("given_plays", plays)
        source_id = add_source(connection, name)
        for step in ("staging", "stage_plays", "store_mentions", "store_facts"):
            run_script(connection, f"queries/load/{step}", source_id=source_id)
        session_count = derive_sessions(connection, [source_id]).sessions
        run_script(connection, "queries/load/anonymize_sessions", source_id=source_id)
    derive_catalog(connection, Change.APPENDED)
    return session_count


def retire_sources(connection: DuckDBPyConnection, names: Sequence[str]) -> None:
    """Remove the sources in `names`. Tracks that only they had stay as retired rows."""
    if source_ids := find_source_ids(connection, names):
        delete_sources(connection, source_ids, Change.REWRITTEN)
