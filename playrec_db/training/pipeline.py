"""Trains every model, in order."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
from duckdb import DuckDBPyConnection

from playrec_db.blas import limit_blas_threads
from playrec_db.errors import PlayrecError
from playrec_db.methods.audio.train import train_audio
from playrec_db.methods.base import Method
from playrec_db.methods.interactions import Interactions
from playrec_db.methods.registry import METHODS, MethodLike, get_method, load_method
from playrec_db.storage.macros import get_models_hash, is_servable
from playrec_db.storage.model_tables import record_model
from playrec_db.storage.settings import limit_cache
from playrec_db.storage.sql import read_sql, run_script
from playrec_db.storage.writer import drop_models, write_catalog
from playrec_db.training.folds import Folds
from playrec_db.training.index import build_catalog_tables
from playrec_db.training.language import embed_themes
from playrec_db.training.settings import TrainSettings

ProgressCallback = Callable[[str], object]

# With fewer playlists, there is too little data to train a ranker.
_MIN_RANKER_PLAYLISTS = 500


def train(
    path: str | os.PathLike[str] = "playrec.duckdb",
    settings: TrainSettings | Mapping[str, float] | None = None,
    methods: MethodLike | Iterable[MethodLike] | None = None,
    on_progress: ProgressCallback = lambda _: None,
    *,
    quick: bool = False,
) -> None:
    """Train the catalog at `path`. An open Catalog switches to the result automatically.

    `settings` override the defaults by name. `methods` limits training to the models that they
    need. `on_progress` is called with a description of each step. `quick` builds only the index,
    ALS and the neighbour tables, and keeps any stored ranker.
    """
    if not isinstance(settings, TrainSettings):
        settings = TrainSettings.from_values(settings or {})
    if isinstance(methods, str) or not isinstance(methods, Iterable | None):
        methods = [methods]
    loaded_methods = [get_method(load_method(method)) for method in methods or ()]
    with write_catalog(Path(os.path.expanduser(path))) as connection:  # noqa: PTH111
        train_models(connection, settings, loaded_methods, on_progress, quick=quick)


@limit_blas_threads()
def train_models(
    connection: DuckDBPyConnection,
    settings: TrainSettings | None = None,
    methods: Iterable[str | Method] | None = None,
    on_progress: ProgressCallback = lambda _: None,
    *,
    quick: bool = False,
) -> None:
    """Train the catalog that `connection` is writing. The other parameters are as for `train`."""
    settings = settings or TrainSettings()
    needs = {need for method in methods or METHODS for need in get_method(method).needs}
    if quick:
        needs &= {"factors", "ranker"}
    trees = _read_stored_trees(connection) if quick else None

    on_progress("Indexing playlists")
    started = time.perf_counter()
    interactions = initialize_index(connection, settings)

    with limit_cache(connection):
        folds, query_count = Folds(connection, interactions, settings), 0
        if (
            "ranker" in needs
            and not quick
            and np.sum(~interactions.is_session) >= _MIN_RANKER_PLAYLISTS
        ):
            trees, query_count = _train_ranker(folds, on_progress)
        if "ranker" in needs:
            run_script(connection, "models/ranker", trees=trees)
            record_model(
                connection, "ranker", {"queries": query_count}, time.perf_counter() - started
            )
        folds.fit_final_models(on_progress)
        recorded = settings.model_dump() | {"shape": get_models_hash()}
        record_model(connection, "playlist_index", recorded, time.perf_counter() - started)

        on_progress("Training the audio models")
        train_audio(
            connection, interactions, settings, needs, include_optional=not methods and not quick
        )
    embed_themes(connection)


def _train_ranker(folds: Folds, on_progress: ProgressCallback) -> tuple[str | None, int]:
    """Return the ranker's trees, fitted on the queries of `folds`, and the query count."""
    from playrec_db.methods.best.train import build_query_groups, fit_trees

    groups = build_query_groups(folds.generate_queries(on_progress))
    on_progress("Training the ranker")
    return fit_trees(groups, folds.settings.ranker_trees), len(groups)


def initialize_index(connection: DuckDBPyConnection, settings: TrainSettings) -> Interactions:
    """Drop the old models, and build the tables that do not depend on the holdout."""
    if not connection.execute("from playlists where num_tracks > 0 limit 1").fetchall():
        raise PlayrecError(
            "The catalog has no playlists yet: add some with `playrec load FILE...`."
        )
    drop_models(connection)
    connection.execute("create schema serving")
    interactions = build_catalog_tables(connection, settings)
    run_script(connection, "models/ranker", trees=None)
    return interactions


def _read_stored_trees(connection: DuckDBPyConnection) -> str | None:
    if not is_servable(connection):
        return None
    [(trees,)] = connection.execute(read_sql("queries/serve/trees")).fetchall()
    return str(trees) if trees else None
