"""Runs one evaluation, and stores its metrics."""

import json
import os
import time
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path

from duckdb import DuckDBPyConnection

from playrec_db.catalog import Catalog
from playrec_db.evaluation.inference import read_queries, run_inference
from playrec_db.evaluation.plan import EvaluationPlan, build_plan
from playrec_db.evaluation.protocols import PROTOCOLS
from playrec_db.evaluation.runs import Run, read_run
from playrec_db.evaluation.split import split_catalog
from playrec_db.methods.registry import MethodLike
from playrec_db.storage.atomic_write import atomic_write, connect_writable
from playrec_db.storage.attach import attach
from playrec_db.storage.damage import diagnose_damage
from playrec_db.storage.runs import get_runs_path
from playrec_db.storage.session import open_session
from playrec_db.storage.sql import install, read_sql
from playrec_db.storage.version import COMPATIBLE_REVISIONS, build_outdated_error, check_version
from playrec_db.training.pipeline import ProgressCallback, train


def evaluate(
    path: str | os.PathLike[str] = "playrec.duckdb",
    methods: MethodLike | Iterable[MethodLike] = (),
    *,
    protocol: str = "challenge",
    playlists: int | None = None,
    seed: int = 0,
    validation: bool = False,
    settings: Mapping[str, float] | None = None,
    on_progress: ProgressCallback = lambda _: None,
) -> Run:
    """Hold out tracks of the catalog at `path`, train without them, and score `methods`.

    A method is a name, a `Method`, or the path of a SQL file. `protocol` and `seed` determine the
    split, and `playlists` how many are tested. `validation` scores the validation share instead of
    the test share. `settings` apply to training and to the methods, by name. `on_progress` gets
    a description of each step. The catalog is only read: the run is stored beside it.
    """
    if isinstance(methods, str) or not isinstance(methods, Iterable):
        methods = [methods]
    plan = build_plan(protocol, methods, playlists, seed, validation, settings)
    catalog = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on `~x`)
    with open_session(catalog) as session:  # Validate it before creating any file.
        if check_version(session.connection, catalog) not in COMPATIBLE_REVISIONS:
            raise build_outdated_error(catalog)
    with (
        diagnose_damage(catalog),
        atomic_write(get_runs_path(catalog)) as draft_path,
        connect_writable(draft_path) as connection,
    ):
        scratch_path = draft_path.with_name("scratch.duckdb")
        run_id = _start_run(connection)
        attach(connection, catalog, "source")
        on_progress("Splitting playlists")
        split_catalog(connection, plan, scratch_path)
        started = time.perf_counter()
        train(scratch_path, plan.training, plan.methods.values(), on_progress)
        scoring = {label: method.values for label, method in plan.methods.items() if method.values}
        metadata = {
            "version": version("playrec"),
            "settings": json.dumps({"training": plan.training.model_dump(), "scoring": scoring}),
            "train_seconds": time.perf_counter() - started,
        }
        _score_methods(connection, plan, scratch_path, on_progress)
        connection.execute(read_sql("queries/evaluation/store_run"), metadata)
    with open_session(catalog) as session:
        return read_run(session.connection, run_id, plan.protocol)


def _start_run(connection: DuckDBPyConnection) -> int:
    """Create the tables of runs on `connection`, and return the next run_id."""
    install(connection, "models/runs")
    [(store, run_id)] = connection.execute(read_sql("queries/evaluation/next_run")).fetchall()
    connection.execute("set variable run_id = ?", [run_id])
    # From here on new tables are made in memory, and only inserted rows reach the file.
    connection.execute("attach ':memory:' as working")
    connection.execute("set search_path = ?", [f"working.main,{store}.main"])
    return int(run_id)


def _score_methods(
    connection: DuckDBPyConnection,
    plan: EvaluationPlan,
    scratch_path: Path,
    on_progress: ProgressCallback,
) -> None:
    attach(connection, scratch_path, "scratch")
    install(connection, "models/evaluation/metrics")
    queries = read_queries(connection)
    with Catalog(scratch_path) as catalog:
        for label, method in plan.methods.items():
            on_progress(f"Generating {len(queries):,} lists with {label}")
            lists = run_inference(
                catalog, queries, method, PROTOCOLS[plan.protocol].with_constraints
            )
            connection.register("answered", lists)
            connection.execute("truncate lists; insert into lists by name from answered")
            connection.execute("set variable method = ?", [label])
            connection.execute(read_sql("queries/evaluation/store_method"))
