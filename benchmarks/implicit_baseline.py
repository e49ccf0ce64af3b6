"""The baseline: implicit's models, with each optimisation that playrec uses."""

import gzip
import os
import pickle
from array import array
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from implicit.nearest_neighbours import TFIDFRecommender
from scipy.sparse import csr_matrix, vstack
from threadpoolctl import threadpool_limits

from benchmarks.data.dataset import Dataset, Query
from benchmarks.measurements import Recorder
from benchmarks.scoring import (
    LONG_LIST_LENGTH,
    SHORT_LIST_LENGTH,
    Song,
    get_song_key,
    score_rankings,
    score_top_tens,
)

_PER_ARTIST = 2
# Above this many playlists, playrec halves its number of factors.
_LARGE_PLAYLIST_COUNT = 50_000
_MIN_PLAYLISTS_FOR_WARM_START = 90_000


@dataclass(frozen=True)
class Interactions:
    """The playlist-by-track interaction matrix, and its columns' songs."""

    # By URI, in the order of the columns.
    songs: dict[str, Song]
    matrix: csr_matrix


@dataclass(frozen=True)
class TrainedModel:
    """A fitted model of implicit, and the tracks that are its columns."""

    model: Any
    dtype: type[np.floating]
    uris: list[str]
    column_by_uri: dict[str, int]
    # In descending order of frequency.
    popular_columns: list[int]

    def get_seed_columns(self, query: Query) -> set[int]:
        """Return the columns of those tracks of `query` that the model has."""
        uris = (track["track_uri"] for track in query["tracks"])
        return {self.column_by_uri[uri] for uri in uris if uri in self.column_by_uri}

    def build_matrix(self, seed_sets: list[set[int]]) -> csr_matrix:
        """Return a row for each of `seed_sets`, with ones in its columns."""
        indices = [column for seeds in seed_sets for column in sorted(seeds)]
        indptr = [0, *accumulate(map(len, seed_sets))]
        shape = len(seed_sets), len(self.uris)
        return csr_matrix((np.ones(len(indices), self.dtype), indices, indptr), shape=shape)


def measure_pruned(dataset: Dataset, recorder: Recorder) -> None:
    """Measure ALS with as many playlists, tracks, factors and iterations as playrec's."""
    with recorder.record_duration("load"):
        interactions = _load_interactions(dataset.slices)
    # Not timed: the cache only saves `measure_variants` from loading again.
    (recorder.directory / "loaded.pickle").write_bytes(pickle.dumps(interactions))
    _measure_model("pruned", _create_pruned_als(interactions), interactions, dataset, recorder)


def measure_variants(dataset: Dataset, recorder: Recorder) -> None:
    """Measure lighter ALS, longer ALS and item kNN, on the matrix cached by `measure_pruned`."""
    interactions = pickle.loads((recorder.directory / "loaded.pickle").read_bytes())
    _measure_model(
        "light",
        _create_als(64, 2),
        interactions,
        dataset,
        recorder,
        max_playlists=100_000,
        max_tracks=50_000,
    )
    _measure_model(
        "longer",
        _create_als(_select_factor_count(interactions), 8),
        interactions,
        dataset,
        recorder,
    )
    _measure_model("item-knn", TFIDFRecommender(K=500), interactions, dataset, recorder)


def measure_tuned(dataset: Dataset, recorder: Recorder) -> None:
    """Measure the ALS settings that scored best on the sample, regardless of cost."""
    interactions = _load_interactions(dataset.slices)
    _measure_model(
        "tuned",
        _create_als(256, 12),
        interactions,
        dataset,
        recorder,
        max_playlists=interactions.matrix.shape[0],
        max_tracks=interactions.matrix.shape[1],
        min_frequency=1,
    )


def _select_factor_count(interactions: Interactions) -> int:
    return 256 if interactions.matrix.shape[0] <= _LARGE_PLAYLIST_COUNT else 128


def _create_pruned_als(interactions: Interactions) -> AlternatingLeastSquares:
    return _create_als(_select_factor_count(interactions), 4)


def _create_als(factors: int, iterations: int) -> AlternatingLeastSquares:
    # This alpha and regularisation scored above implicit's defaults on real playlists.
    threadpool_limits(1, "blas")  # As implicit advises: its own threads use every core.
    return AlternatingLeastSquares(
        factors, regularization=100, alpha=20, iterations=iterations, random_state=0
    )


def _load_interactions(directory: Path) -> Interactions:
    paths, worker_count = sorted(directory.iterdir()), os.cpu_count() or 1
    shard_size = -(-len(paths) // worker_count)
    with ProcessPoolExecutor(worker_count) as pool:
        shards = list(
            pool.map(
                _parse_slices,
                (paths[start : start + shard_size] for start in range(0, len(paths), shard_size)),
            )
        )
    songs = {uri: song for shard_songs, _, _ in shards for uri, song in shard_songs.items()}
    column_by_uri = {uri: column for column, uri in enumerate(songs)}
    blocks = []
    for shard_songs, indices, indptr in shards:
        columns = np.array([column_by_uri[uri] for uri in shard_songs], np.int32)[indices]
        csr_arrays = np.ones(len(columns), np.float32), columns, indptr
        blocks.append(csr_matrix(csr_arrays, shape=(len(indptr) - 1, len(songs))))
    return Interactions(songs, vstack(blocks, format="csr"))


def _parse_slices(paths: list[Path]) -> tuple[dict[str, Song], "array[int]", list[int]]:
    """Parse `paths` into songs by URI, and the CSR indices and indptr of their playlists."""
    songs: dict[str, Song] = {}
    column_by_uri: dict[str, int] = {}
    indices, indptr = array("i"), [0]

    class Entry(msgspec.Struct, gc=False):
        track_uri: str
        track_name: str
        artist_name: str

    class Playlist(msgspec.Struct, gc=False):
        tracks: list[Entry]

        def __post_init__(self) -> None:  # While its strings are still in the CPU's cache.
            for entry in self.tracks:
                if (column := column_by_uri.get(entry.track_uri)) is None:
                    column = column_by_uri[entry.track_uri] = len(column_by_uri)
                    songs[entry.track_uri] = entry.artist_name, entry.track_name
                indices.append(column)
            indptr.append(len(indices))
            self.tracks = []

    class Slice(msgspec.Struct):
        playlists: list[Playlist]

    for path in paths:
        text = path.read_bytes()
        msgspec.json.decode(gzip.decompress(text) if path.suffix == ".gz" else text, type=Slice)
    return songs, indices, indptr


def train_pruned(dataset: Dataset) -> tuple[Interactions, TrainedModel]:
    """Load the slices of `dataset`, and train the model that `measure_pruned` measures."""
    interactions = _load_interactions(dataset.slices)
    return interactions, _train_model(_create_pruned_als(interactions), interactions)


def _train_model(
    model: Any,
    interactions: Interactions,
    max_playlists: int = 300_000,
    max_tracks: int = 150_000,
    min_frequency: int = 2,
) -> TrainedModel:
    """Fit `model` to a random sample of `max_playlists` playlists of `interactions`.

    It gets the `max_tracks` most frequent tracks that occur in at least `min_frequency` of them.
    """
    rows = np.random.default_rng(0).permutation(interactions.matrix.shape[0])[:max_playlists]
    matrix = interactions.matrix[np.sort(rows)]
    matrix.sum_duplicates()
    matrix.data[:] = 1
    counts = matrix.getnnz(axis=0)
    track_count = min(max_tracks, np.sum(counts >= min_frequency))
    most_frequent = np.argsort(-counts, kind="stable")[:track_count]
    columns = np.sort(most_frequent)
    popular = np.searchsorted(columns, most_frequent[: 2 * LONG_LIST_LENGTH]).tolist()
    dtype = np.float64 if isinstance(model, TFIDFRecommender) else np.float32
    _fit_model(model, matrix[:, columns].astype(dtype))
    all_uris = list(interactions.songs)
    uris = [all_uris[column] for column in columns]
    column_by_uri = {uri: column for column, uri in enumerate(uris)}
    return TrainedModel(model, dtype, uris, column_by_uri, popular)


def _measure_model(
    name: str,
    model: Any,
    interactions: Interactions,
    dataset: Dataset,
    recorder: Recorder,
    **limits: int,
) -> None:
    """Train `model` within `limits`; record its training time, latency and quality as `name`."""
    with recorder.record_duration(f"{name} train"):
        trained = _train_model(model, interactions, **limits)
    model.num_threads = 1  # One request is too small to parallelise.

    def rank_uris(query: Query, length: int = SHORT_LIST_LENGTH) -> list[str]:
        seeds = trained.get_seed_columns(query)
        ranking = []
        if seeds:
            row = trained.build_matrix([seeds])
            ranking = model.recommend(0, row, N=length, recalculate_user=True)[0].tolist()
        if len(ranking) < length:
            padded = dict.fromkeys(ranking + trained.popular_columns)
            ranking = [track for track in padded if track not in seeds]
        return [trained.uris[track] for track in ranking[:length]]

    recorder.record_latency(f"{name} request", rank_uris, dataset.read("requests_25"))
    rankings = [rank_uris(query, LONG_LIST_LENGTH) for query in dataset.read_queries()]
    recorder.record(score_rankings(dataset, rankings), name)
    if dataset.is_real:
        ranked = ([interactions.songs[uri] for uri in ranking] for ranking in rankings)
        recorder.record(
            score_top_tens(dataset, map(select_top_ten, dataset.read_queries(), ranked)), name
        )


def _fit_model(model: Any, matrix: csr_matrix) -> None:
    """Fit `model` to `matrix`. On large data, warm-start ALS from a tenth, as playrec does."""
    count = matrix.shape[0]
    if isinstance(model, AlternatingLeastSquares) and count >= _MIN_PLAYLISTS_FOR_WARM_START:
        warm_start = _create_als(model.factors, model.iterations)
        warm_start.regularization /= 10
        warm_start.fit(matrix[::10], show_progress=False)
        model.user_factors = np.zeros((count, model.factors), np.float32)
        model.user_factors[::10], model.item_factors = (
            warm_start.user_factors,
            warm_start.item_factors,
        )
        model.iterations -= model.iterations // 2
    model.fit(matrix, show_progress=False)


def select_top_ten(query: Query, ranked: list[Song]) -> list[Song]:
    """Apply playrec's default constraints to `ranked`: no seeds, no duplicates, two per artist."""
    seen = {get_song_key(track["artist_name"], track["track_name"]) for track in query["tracks"]}
    artists: Counter[str] = Counter()
    selected = []
    for artist, title in ranked:
        if get_song_key(artist, title) not in seen and artists[artist] < _PER_ARTIST:
            seen.add(get_song_key(artist, title))
            artists[artist] += 1
            selected.append((artist, title))
    return selected[:SHORT_LIST_LENGTH]
