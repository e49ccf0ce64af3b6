"""Runs one load, from input paths to the replaced catalog file."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from playrec_db.errors import PlayrecError
from playrec_db.loading.reading import Batch, read_batches
from playrec_db.loading.removal import delete_sources, remove_demo
from playrec_db.loading.retraining import retrain_if_needed
from playrec_db.loading.sources import find_source_ids, has_plays
from playrec_db.loading.staging import Staging
from playrec_db.loading.summary import Summary
from playrec_db.sources.files.columns import check_mapping
from playrec_db.sources.files.discovery import find_documents
from playrec_db.sources.files.documents import Document
from playrec_db.sources.files.parsed_file import UnsupportedFileError
from playrec_db.storage.derivation.pipeline import Change, derive_catalog
from playrec_db.storage.derivation.sessions import derive_sessions
from playrec_db.storage.scratch import scratch_space
from playrec_db.storage.sql import read_sql, run_script
from playrec_db.storage.writer import NothingToWrite, drop_models, open_draft

# Called with the description of a step, the completed count and the total count.
ProgressCallback = Callable[[str, int, int], None]
StrPath = str | os.PathLike[str]


def load(
    db: StrPath,
    paths: StrPath | Iterable[StrPath],
    *,
    mapping: Mapping[str, str] | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    demo: bool = False,
    replaces: Sequence[str] = (),
    progress: ProgressCallback = lambda step, completed, total: None,
) -> Summary:
    """Add `paths` (files, directories, patterns or archives) to the catalog `db`, atomically.

    `mapping` maps field names to column names, and `encoding` overrides that of text files.
    `skip_bad` skips invalid files, and `demo` marks the sources as the demo's. `progress` is
    called at each step. A trained catalog is retrained only if the load drops its models.
    `replaces` names the earlier sources to remove in the same write.
    """
    db, mapping = Path(os.path.expanduser(db)), dict(mapping or {})  # noqa: PTH111
    check_mapping(mapping)
    path_list = [paths] if isinstance(paths, str | os.PathLike) else paths
    documents = find_documents(
        [os.fspath(path) for path in path_list], catalog_path=db, encoding=encoding
    )
    summary = Summary()
    with open_draft(db, create=True) as draft:
        connection = draft.connection
        if demo:
            _check_only_demo_sources(connection, db)
        summary.before = summary.after = _count_rows(connection)
        with scratch_space(connection):
            staging = Staging(connection, demo)
            _stage_documents(documents, staging, summary, mapping, skip_bad, progress)
            # Release Arrow's buffers before merging and training allocate their own.
            pa.default_memory_pool().release_unused()
            if stale_ids := {*find_source_ids(connection, replaces)} - staging.load_orders.keys():
                delete_sources(connection, sorted(stale_ids), Change.REMOVED)
            _store_and_derive(connection, staging, summary, progress)
            summary.changed |= bool(stale_ids)
        if not summary.changed:
            raise NothingToWrite
        summary.after = _count_rows(connection)
        query = read_sql("queries/load/count_rejected")
        summary.rejected = connection.execute(
            query, {"source_ids": staging.staged_source_ids}
        ).fetchall()
        summary.retrained = retrain_if_needed(draft, lambda step: progress(step, 0, 1))
    return summary


def _check_only_demo_sources(connection: DuckDBPyConnection, db: Path) -> None:
    if connection.execute("select 1 from sources where not is_demo limit 1").fetchall():
        raise PlayrecError(
            f"{db} holds real data, which the demo must not replace: "
            "run `playrec demo --db demo.duckdb`."
        )


def _stage_documents(
    documents: Sequence[Document],
    staging: Staging,
    summary: Summary,
    mapping: Mapping[str, str],
    skip_bad: bool,
    progress: ProgressCallback,
) -> None:
    file_count, unseen_columns = 0, set(mapping.values())
    ignored_reasons: list[str] = []
    with closing(read_batches(documents, mapping)) as results:
        for completed, document in enumerate(documents):
            progress(f"Reading {document.file_name}", completed, len(documents))
            result = next(results)
            if isinstance(result, Batch):
                if staging.add(document.name, result):
                    summary.add_file(document.file_name, result)
                unseen_columns -= result.mapped_columns
                file_count += 1
            elif isinstance(result, UnsupportedFileError) and document.is_discovered:
                summary.ignored.append(document.file_name)
                ignored_reasons.append(str(result))
            elif len(documents) == 1:
                raise result
            elif skip_bad:
                summary.skipped.append(str(result))
            else:
                raise PlayrecError(f"{result} Nothing was loaded; --skip-bad skips it.")
    if not file_count:
        problem = [*summary.skipped, *ignored_reasons, "Pass files of playlists or tracks."][0]
        raise PlayrecError(f"There is nothing to load. {problem}")
    if unseen_columns:
        raise PlayrecError(f"No file has a column {min(unseen_columns)!r}: check --map.")
    staging.flush()
    summary.new_files = len(staging.staged_source_ids)
    summary.known_files = file_count - summary.new_files


def _store_and_derive(
    connection: DuckDBPyConnection, staging: Staging, summary: Summary, progress: ProgressCallback
) -> None:
    has_music = staging.has_playlists or staging.has_plays
    if has_music and not staging.is_demo and remove_demo(connection):
        summary.removed_demo, summary.before = True, _count_rows(connection)
    is_reordered = _reorder_versioned_sources(connection, staging.load_orders)
    if not (staging.staged_source_ids or is_reordered):
        return
    if staging.reread:
        drop_models(connection)  # They were trained on the replaced records.
    lost_plays = has_plays(connection, list(staging.reread))
    progress("Storing tracks", 0, 1)
    staging.store_records()
    if staging.has_plays or lost_plays:
        progress("Finding sessions", 0, 1)
        summary.listening = derive_sessions(connection, staging.staged_source_ids, lost_plays)
    change = Change.REWRITTEN if is_reordered else Change.APPENDED
    version_counts = derive_catalog(
        connection,
        Change.REMOVED if staging.reread else change,
        lambda step_index, step_count: progress("Merging tracks", step_index, step_count),
    )
    summary.reread = list(staging.reread.values())
    summary.replaced_playlists = version_counts.replacing.total()
    summary.stale_playlists = sum(
        version_counts.stale[source_id] for source_id in staging.load_orders
    )
    summary.changed = bool(staging.staged_source_ids or summary.replaced_playlists)


def _reorder_versioned_sources(
    connection: DuckDBPyConnection, load_orders: Mapping[int, int]
) -> bool:
    """Apply `load_orders` to the sources that share playlists, if one of them was displaced.

    Loading a file again is how a user goes back to its version. Returns whether any source moved.
    """
    versioned = connection.execute(read_sql("queries/load/sources/list_versioned")).fetchall()
    moved = {
        source_id: is_displaced for source_id, is_displaced in versioned if source_id in load_orders
    }
    if not any(moved.values()):
        return False
    orders = [load_orders[source_id] for source_id in moved]
    run_script(connection, "queries/load/sources/reorder", source_ids=[*moved], load_orders=orders)
    return True


def _count_rows(connection: DuckDBPyConnection) -> dict[str, int]:
    totals = connection.sql(read_sql("queries/load/totals"))
    return dict(zip(totals.columns, totals.fetchall()[0], strict=True))
