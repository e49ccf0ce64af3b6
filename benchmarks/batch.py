"""The stage that times one batch of playlists in SQL's `recommend_each` and in implicit."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter
from timeit import timeit
from typing import Any

import duckdb
from threadpoolctl import ThreadpoolController

from benchmarks.commands import TRAINED_CATALOG
from benchmarks.data.dataset import Dataset, Query
from benchmarks.implicit_baseline import TrainedModel, select_top_ten, train_pruned
from benchmarks.measurements import Recorder
from benchmarks.scoring import Song, score_song_lists

_BATCH_SIZE = 1000
_RUN_COUNT = 3
# implicit returns this many tracks, so that ten remain after playrec's default constraints.
_IMPLICIT_DEPTH = 50


def measure_batch(dataset: Dataset, recorder: Recorder) -> None:
    """Record in `recorder` each system's time and top-ten metrics for a batch from `dataset`."""
    queries, hidden_uris = _sample_queries(dataset)
    interactions, trained = train_pruned(dataset)
    seed_matrix = trained.build_matrix([*map(trained.get_seed_columns, queries)])
    recommend_with_implicit = partial(
        _recommend_with_implicit, trained, seed_matrix, ThreadpoolController()
    )
    # implicit's own threads compete with those of BLAS, so the faster setting depends on the data.
    blas_threads = min(
        {1, os.cpu_count() or 1},
        key=lambda count: timeit(partial(recommend_with_implicit, count), number=1),
    )
    with duckdb.connect(recorder.directory / TRAINED_CATALOG, read_only=True) as client:
        client.execute("set enable_progress_bar = false")
        _create_seed_table(client, queries)
        _recommend_in_sql(client)  # Warms the cache, as choosing `blas_threads` did for implicit.
        seconds, results = _time_interleaved(
            {
                "sql": partial(_recommend_in_sql, client),
                "implicit": partial(recommend_with_implicit, blas_threads),
            }
        )
    recorder.record({f"{system} seconds": value for system, value in seconds.items()})

    sql_lists: list[list[Song]] = [[] for _ in queries]
    for row in results["sql"].to_pylist():
        sql_lists[row["request_id"]].append((row["artist"], row["title"]))
    # A playlist without a known seed gets no list from either system.
    implicit_lists = [
        select_top_ten(query, [interactions.songs[trained.uris[column]] for column in columns])
        if seed_count
        else []
        for query, columns, seed_count in zip(
            queries, results["implicit"].tolist(), seed_matrix.getnnz(axis=1), strict=True
        )
    ]
    # A generated track that is absent from the slices has no name, and no system can return it.
    songs = interactions.songs | (dataset.read("names") if dataset.is_real else {})
    ground_truth = [[songs.get(uri, ("", uri)) for uri in uris] for uris in hidden_uris]
    recorder.record(score_song_lists(queries, ground_truth, sql_lists), "sql")
    recorder.record(score_song_lists(queries, ground_truth, implicit_lists), "implicit")


def _sample_queries(dataset: Dataset) -> tuple[list[Query], list[list[str]]]:
    """Return _BATCH_SIZE queries with seeds, and their hidden URIs. A small `dataset` repeats."""
    pairs = zip(dataset.read("challenge_set")["playlists"], dataset.read("answers"), strict=True)
    seeded = [(query, uris) for query, uris in pairs if query["tracks"]]
    Random(0).shuffle(seeded)
    batch = [*islice(cycle(seeded), _BATCH_SIZE)]
    return [query for query, _ in batch], [uris for _, uris in batch]


def _create_seed_table(client: duckdb.DuckDBPyConnection, queries: list[Query]) -> None:
    """Create the temporary table batch_seeds in `client`, with `queries` numbered by index."""
    request_ids = [index for index, query in enumerate(queries) for _ in query["tracks"]]
    uris = [track["track_uri"] for query in queries for track in query["tracks"]]
    sql = Path(__file__).with_name("batch_seeds.sql").read_text("utf-8")
    client.execute(sql, {"request_ids": request_ids, "uris": uris})


def _recommend_in_sql(client: duckdb.DuckDBPyConnection) -> Any:
    return client.sql("from recommend_each('batch_seeds')").to_arrow_table()


def _recommend_with_implicit(
    trained: TrainedModel, seed_matrix: Any, controller: ThreadpoolController, blas_threads: int
) -> Any:
    """Return the top columns of `trained` for each row of `seed_matrix`, using `blas_threads`."""
    with controller.limit(limits=blas_threads, user_api="blas"):
        columns, _ = trained.model.recommend(
            range(seed_matrix.shape[0]),
            seed_matrix,
            N=min(_IMPLICIT_DEPTH, len(trained.uris)),
            recalculate_user=True,
        )
    return columns


def _time_interleaved(
    functions: Mapping[str, Callable[[], Any]],
) -> tuple[dict[str, float], dict[str, Any]]:
    """Call `functions` round-robin. Return each one's median seconds, and its last result."""
    durations, results = defaultdict(list), {}
    for _ in range(_RUN_COUNT):
        for name, function in functions.items():
            start = perf_counter()
            results[name] = function()
            durations[name].append(perf_counter() - start)
    return {name: median(values) for name, values in durations.items()}, results
