"""Runs the evaluation queries against a catalog, through the code that serves requests."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import pyarrow as pa
from duckdb import DuckDBPyConnection

from playrec_db.batches import map_batches
from playrec_db.catalog import Catalog
from playrec_db.methods.base import Method
from playrec_db.query.match import TRACK_ID_PREFIX, match_playlists
from playrec_db.query.seeds import serialize_seeds
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.storage.queries import to_json
from playrec_db.storage.sql import read_sql


@dataclass(frozen=True, slots=True)
class EvaluationQuery:
    """The visible part of a test playlist, and the length of the list to generate for it."""

    request_id: int
    task: str
    list_length: int
    playlist: Playlist


def read_queries(connection: DuckDBPyConnection) -> list[EvaluationQuery]:
    """Read the queries that `split_catalog` created on `connection`."""
    rows = connection.execute(read_sql("queries/evaluation/request_inputs")).fetchall()
    return [
        EvaluationQuery(
            request_id,
            task,
            length,
            Playlist(tuple(_build_track_ref(*seed) for seed in seeds), title),
        )
        for request_id, task, length, title, seeds in rows
    ]


def run_inference(
    catalog: Catalog, queries: Sequence[EvaluationQuery], method: Method, with_constraints: bool
) -> pa.Table:
    """Answer `queries` with `method`, and return a row for each, as in the table `lists`.

    `with_constraints` applies the default constraints, as for a served list.
    """
    # Warm up, so that the time per list excludes fitting the method.
    _generate_lists(catalog, [queries[0].playlist], 1, method, with_constraints)
    tasks = (list(task) for _, task in groupby(queries, lambda query: query.task))
    return pa.Table.from_pylist(
        [row for task in tasks for row in _run_task(catalog, task, method, with_constraints)]
    )


def _run_task(
    catalog: Catalog, queries: Sequence[EvaluationQuery], method: Method, with_constraints: bool
) -> Iterator[dict[str, object]]:
    """Answer `queries` in one batch at their maximum length, and truncate each list."""
    playlists = [query.playlist for query in queries]
    depth = max(query.list_length for query in queries)
    started = time.perf_counter()
    lists = _generate_lists(catalog, playlists, depth, method, with_constraints)
    ms = 1000 * (time.perf_counter() - started) / len(queries)
    pools = (
        _fetch_candidate_pools(catalog, playlists, depth, method)
        if method.name == "song-seed"
        else iter(())
    )
    for query, (track_ids, scored_count) in zip(queries, lists, strict=True):
        truncated = track_ids[: query.list_length]
        yield {
            "request_id": query.request_id,
            # Deduplicate, so that a repeated hit counts once.
            "track_ids": list(dict.fromkeys(truncated)),
            "filled": None if scored_count is None else max(0, len(truncated) - scored_count),
            "pool_ids": next(pools, None),
            "ms": ms,
        }


def _generate_lists(
    catalog: Catalog,
    playlists: Sequence[Playlist],
    track_count: int,
    method: Method,
    with_constraints: bool,
) -> list[tuple[Sequence[int | None], int | None]]:
    """Return each list's track ids and, if known, how many are not popularity fallbacks."""
    if with_constraints:
        answers = catalog.recommend_each(playlists, n=track_count, method=method)
        return [([track.track_id for track in answer], None) for answer in answers]
    rankings = catalog.rank(playlists, track_count, method)
    return [(ranking.track_ids, len(ranking.track_ids) - ranking.filled) for ranking in rankings]


def _fetch_candidate_pools(
    catalog: Catalog, playlists: Sequence[Playlist], depth: int, method: Method
) -> Iterator[list[int]]:
    index, settings = catalog.index, to_json(method.values)

    def fetch_batch(batch: Sequence[Playlist]) -> list[list[int]]:
        seeds = serialize_seeds(match_playlists(index, batch))
        rows = index.fetch_rows(
            "queries/evaluation/pools", seeds=seeds, depth=depth, settings=settings
        )
        return [dict(rows).get(number, []) for number in range(len(batch))]

    return map_batches(playlists, fetch_batch)


def _build_track_ref(track_id: str, title: str | None, artist: str | None) -> TrackRef:
    return TrackRef(f"{TRACK_ID_PREFIX}{track_id}", title, (artist,) if artist else ())
