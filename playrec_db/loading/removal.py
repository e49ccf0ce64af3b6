"""Removes sources from a catalog."""

import os
from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from playrec_db.loading.retraining import StepCallback, retrain_if_needed
from playrec_db.loading.sources import find_sources, has_plays
from playrec_db.storage.derivation.pipeline import Change, derive_catalog
from playrec_db.storage.derivation.sessions import derive_sessions
from playrec_db.storage.sql import run_script
from playrec_db.storage.writer import drop_models, open_draft


def remove_sources(
    db: str | os.PathLike[str], selectors: Sequence[str], announce: StepCallback = lambda _: None
) -> list[str]:
    """Remove the sources matching `selectors` from the catalog `db`, and return their names.

    A selector is an id, name, path or pattern. `announce` is called at each retraining step.
    """
    with open_draft(Path(db)) as draft:
        sources = find_sources(draft.connection, selectors)
        delete_sources(draft.connection, list(sources), Change.REMOVED)
        retrain_if_needed(draft, announce)
    return list(sources.values())


def remove_demo(connection: DuckDBPyConnection) -> bool:
    """Remove the demo's source, and return whether there was one."""
    demos = connection.execute("select source_id from sources where is_demo").fetchall()
    if demos:
        delete_sources(connection, [source_id for (source_id,) in demos], Change.REMOVED)
    return bool(demos)


def delete_sources(
    connection: DuckDBPyConnection, source_ids: Sequence[int], change: Change
) -> None:
    """Delete `source_ids` and rederive the catalog. `change` selects how orphans are handled."""
    drop_models(connection)  # They would still recommend the deleted tracks.
    had_plays = has_plays(connection, source_ids)
    for step in ("delete_records", "delete"):
        run_script(connection, f"queries/load/sources/{step}", source_ids=list(source_ids))
    if had_plays:
        derive_sessions(connection, [], rebuild=True)
    derive_catalog(connection, change)
