"""Stages that time requests to a running process: in Python, in SQL and in chat.

Each takes the `dataset` to run on and the `recorder` of its measurements.
"""

import asyncio
from collections.abc import Sequence
from functools import partial
from itertools import pairwise, permutations
from pathlib import Path
from typing import Any

import duckdb
import scipy.linalg  # noqa: F401 (only a BLAS that is loaded can be limited)
from threadpoolctl import threadpool_limits

import playrec_db
from benchmarks.commands import TRAINED_CATALOG
from benchmarks.data.dataset import Dataset, Query
from benchmarks.measurements import Recorder
from benchmarks.scoring import LONG_LIST_LENGTH, SHORT_LIST_LENGTH, score_rankings, score_top_tens
from playrec_db.errors import PlayrecError
from playrec_db.sources.references import Playlist, TrackRef

# Commit 8963376 has no `playrec_db.open`, but a class with the same method names.
IS_FIRST_RELEASE = not hasattr(playrec_db, "open")
_MOOD_FEATURES = ["danceability", "energy", "valence", "acousticness", "tempo", "loudness"]
# The number of requests, out of 200, for the slower or secondary request kinds.
_SUBSET_SIZE = 50


def open_catalog(path: Path) -> Any:
    """Open the catalog at `path` with the checkout that is being measured."""
    threadpool_limits(1, "blas")  # As in the command line, the bot and the implicit baseline.
    if IS_FIRST_RELEASE:
        from playrec_db.recommend.recommender import Recommender

        return Recommender(path)
    return playrec_db.open(path)


def measure_ranking_methods(dataset: Dataset, recorder: Recorder) -> None:
    """Run `measure_rankings` on the fully trained catalog."""
    measure_rankings(
        recorder.directory / TRAINED_CATALOG, ["als", "knn", "best"], dataset, recorder
    )


def measure_rankings(
    path: Path, methods: Sequence[str], dataset: Dataset, recorder: Recorder
) -> None:
    """Time ten results for 25 seeds, and score 500 per query, for `methods` on catalog `path`."""
    queries = list(map(_convert_query, dataset.read_queries()))
    with open_catalog(path) as catalog:

        def rank_uris(method: str, request: Query) -> list[str]:
            seeds = Playlist(tuple(TrackRef(track["track_uri"]) for track in request["tracks"]))
            [ranking] = catalog.rank([seeds], SHORT_LIST_LENGTH, method, need_uri=True)
            return ranking.uris

        for method in methods:
            handler = partial(rank_uris, method)
            recorder.record_latency(f"{method} request", handler, dataset.read("requests_25"))
            rankings = catalog.rank(queries, LONG_LIST_LENGTH, method, need_uri=True)
            recorder.record(score_rankings(dataset, (ranking.uris for ranking in rankings)), method)
            if dataset.is_real:
                answers = catalog.recommend_each(queries, n=SHORT_LIST_LENGTH, method=method)
                lists = (
                    [(track.artist, track.title) for track in answer.tracks] for answer in answers
                )
                recorder.record(score_top_tens(dataset, lists), method)


def measure_requests(dataset: Dataset, recorder: Recorder) -> None:
    """Time each kind of request, in Python and in SQL."""
    short, long = (
        list(map(_convert_query, dataset.read(f"requests_{seeds}"))) for seeds in (25, 250)
    )
    long = long[:_SUBSET_SIZE]
    moods = [[raised, f"-{lowered}"] for raised, lowered in permutations(_MOOD_FEATURES, 2)]
    _measure_sql(recorder, short, long)
    # A small catalog rejects some playlists, which is faster than answering them.
    record_latency = partial(recorder.record_latency, ignored_errors=[PlayrecError])
    with open_catalog(recorder.directory / TRAINED_CATALOG) as catalog:
        record_latency("best 25", catalog.recommend, short)
        record_latency("best 250", catalog.recommend, long)
        record_latency("blend", catalog.blend, list(pairwise(short[:_SUBSET_SIZE])))
        if dataset.features:
            record_latency("mood", catalog.mood, moods, warm_up_count=2)
        # Recommended songs are guaranteed to be in the catalog.
        songs = [answer.tracks[0] for answer in catalog.recommend_each(short[:_SUBSET_SIZE])]
        record_latency("similar", catalog.similar, [TrackRef(song.uri) for song in songs])
        names = [f"{song.artist} {song.title}" for song in songs]
        record_latency("search", catalog.search, names)
        prefixes = [name[: 2 + index % 12] for index, name in enumerate(names)]
        record_latency("completion", catalog.search, prefixes)
        # These come last, so that both checkouts alternate on the same request kind.
        if not IS_FIRST_RELEASE:
            texts = [f"{song.title} by {song.artist}".lower() for song in songs]
            record_latency("typed", catalog.recommend, texts)
            excluding = partial(catalog.recommend, exclude=[song.artist for song in songs[:2]])
            record_latency("excluding", excluding, short[:_SUBSET_SIZE])
            ends = [(start.uri, end.uri) for start, end in pairwise(songs)]
            record_latency(
                "path", lambda pair: catalog.path(*pair), ends[: _SUBSET_SIZE // 2], warm_up_count=2
            )


def _measure_sql(recorder: Recorder, short: Sequence[Playlist], long: Sequence[Playlist]) -> None:
    """Time the macro `recommend` on `short` and `long`, with the checkout's default method."""
    with duckdb.connect(recorder.directory / TRAINED_CATALOG, read_only=True) as client:

        def recommend_in_sql(playlist: Playlist) -> object:
            uris = [track.uri for track in playlist.tracks]
            return client.execute("from recommend(?::varchar[])", [uris]).fetchall()

        # The macro raises if a small catalog has none of a playlist's URIs.
        record_latency = partial(
            recorder.record_latency, warm_up_count=5, ignored_errors=[duckdb.InvalidInputException]
        )
        record_latency("sql 25", recommend_in_sql, short[:_SUBSET_SIZE])
        record_latency("sql 250", recommend_in_sql, long[: _SUBSET_SIZE // 2])


def measure_bot_load(_dataset: Dataset, recorder: Recorder) -> None:
    """Run the bot's load test."""
    from benchmarks.bot_load import measure_bot

    results = asyncio.run(measure_bot(recorder.directory / TRAINED_CATALOG, train=False))
    recorder.record(results)


def _convert_query(query: Query) -> Playlist:
    tracks = tuple(
        TrackRef(track["track_uri"], track["track_name"], (track["artist_name"],))
        for track in query["tracks"]
    )
    return Playlist(tracks, query.get("name"))
