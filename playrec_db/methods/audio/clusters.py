"""Clusters tracks and playlists by their audio features."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from playrec_db.methods.audio.forest import Accuracy, evaluate_forest
from playrec_db.methods.audio.kmeans import (
    RANDOM_SEED,
    Clustering,
    Points,
    Standardizer,
    compute_elbow_curve,
    fit_kmeans,
)
from playrec_db.methods.audio.settings import AudioSettings
from playrec_db.methods.interactions import Interactions
from playrec_db.storage.model_tables import append_rows
from playrec_db.storage.sql import read_sql

# Both are in alphabetical order, which is the order of a point's coordinates in SQL.
TRACK_FEATURES = (
    *("acousticness", "artist_popularity", "danceability", "energy", "instrumentalness", "key"),
    *("liveness", "loudness", "mode", "speechiness", "tempo", "time_signature", "valence"),
)
PLAYLIST_FEATURES = (
    *("danceability", "duration", "energy", "instrumentalness", "key"),
    *("liveness", "mode", "popularity", "tempo", "valence"),
)

_ELBOW_MAX_K = 15
# The elbow curve and MinMax fit k-means many times, and tolerate a smaller sample.
_COARSE_SAMPLE_SIZE = 5000


class ClusterTrainer:
    """Fits the k-means models and stores their tables."""

    def __init__(
        self,
        connection: DuckDBPyConnection,
        interactions: Interactions,
        settings: AudioSettings,
        include_optional: bool,
    ) -> None:
        self._connection = connection
        self._playlists = interactions.tracks
        self._settings = settings
        self._include_optional = include_optional
        # Indexed by track_no.
        self._audio = self._read_query("track_audio")
        self._has_audio = self._audio["has_audio"].to_numpy()
        # The epsilon keeps the total weight positive when no track is in a playlist.
        self._weights = self._audio["playlist_count"].to_numpy().astype(np.float32) + 1e-3

    def train(self, models: Collection[str]) -> None:
        """Fit those of `track_clusters` and `playlist_clusters` that are in `models`."""
        # One thread fixes the order of summation, which makes k-means deterministic.
        with threadpool_limits(1):
            if "track_clusters" in models:
                self._cluster_tracks()
            if "playlist_clusters" in models:
                self._cluster_playlists()

    def _cluster_tracks(self) -> None:
        track_nos = np.flatnonzero(self._has_audio)
        if not len(track_nos):
            return
        scaled_values, weights = (
            self._get_scaled_values(TRACK_FEATURES)[track_nos],
            self._weights[track_nos],
        )
        standardizer = Standardizer.fit(TRACK_FEATURES, scaled_values, weights)
        points = standardizer.transform(scaled_values)
        clusters = self._fit_and_store(
            "tracks", standardizer, points, self._settings.track_clusters, weights
        )
        self._append_rows(
            "track_clusters", self._audio["track_id"].take(track_nos), clusters.assignments
        )
        most_popular = slice(self._settings.content_tracks)
        directions = pa.FixedSizeListArray.from_arrays(
            normalize(points[most_popular]).ravel(), len(TRACK_FEATURES)
        )
        self._append_rows("content_points", track_nos[most_popular], directions)
        if self._include_optional:
            self._store_elbow_curve("tracks", points, weights)
            pool_table = self._read_query("minmax_pool", playlists=self._settings.minmax_playlists)
            pool = pool_table["track_no"]
            self._cluster_for_minmax(pool, points[np.searchsorted(track_nos, pool)])

    def _cluster_playlists(self) -> None:
        scaled_values = self._get_scaled_values(PLAYLIST_FEATURES)
        standardizer = Standardizer.fit(PLAYLIST_FEATURES, scaled_values, self._weights)
        playlist_ids = self._read_query("playlist_ids")["playlist_id"]
        means = self._compute_playlist_means(np.column_stack([scaled_values, self._has_audio]))
        points, has_audio = standardizer.transform(means[:, :-1]), means[:, -1] > 0
        clusters = self._fit_and_store(
            "playlists", standardizer, points, self._settings.playlist_clusters
        )
        types = np.zeros(len(points), np.int32)
        if has_audio.any():
            k = self._settings.playlist_types
            type_clusters = self._fit_and_store("types", standardizer, points[has_audio], k)
            types[has_audio] = type_clusters.assignments
        self._append_rows(
            "playlist_clusters",
            playlist_ids,
            clusters.assignments,
            pa.array(types, mask=~has_audio),
        )
        if self._include_optional and has_audio.any():
            self._store_elbow_curve("playlists", points[has_audio])
            self._append_rows(
                "forest_accuracy",
                *zip(*self._evaluate_forest(standardizer, scaled_values), strict=True),
            )

    def _compute_playlist_means(self, scaled_values: Points) -> Points:
        """Return each playlist's mean of each column of `scaled_values`, ignoring NaN."""
        sums_and_counts = np.hstack(
            [np.nan_to_num(scaled_values), ~np.isnan(scaled_values)], dtype=np.float32
        )
        sums, counts = np.hsplit(self._playlists @ sums_and_counts, 2)
        means: Points = np.divide(sums, counts, np.full_like(sums, np.nan), where=counts > 0)
        return means

    def _fit_and_store(
        self,
        model: str,
        standardizer: Standardizer,
        points: Points,
        k: int,
        weights: Points | None = None,
    ) -> Clustering:
        """Cluster `points`, and store the centroids under `model`, for SQL to assign seeds."""
        clustering = fit_kmeans(points, k, self._settings.kmeans_points, weights)
        k, feature_count = clustering.centroids.shape
        labels = [standardizer.describe_centroid(centroid) for centroid in clustering.centroids]
        sizes = np.bincount(clustering.assignments, minlength=k)
        self._append_rows("sound_clusters", [model] * k, range(k), labels, sizes)
        self._append_rows(
            "audio_norms",
            [model] * feature_count,
            standardizer.features,
            standardizer.means,
            standardizer.stds,
        )
        self._append_rows(
            "cluster_centroids",
            [model] * k * feature_count,
            np.arange(k).repeat(feature_count),
            standardizer.features * k,
            (clustering.centroids * standardizer.stds + standardizer.means).clip(0, 1).ravel(),
            clustering.centroids.ravel(),
        )
        return clustering

    def _store_elbow_curve(self, model: str, points: Points, weights: Points | None = None) -> None:
        curve = compute_elbow_curve(points, _ELBOW_MAX_K, _COARSE_SAMPLE_SIZE, weights)
        self._append_rows("elbow_curve", [model] * len(curve), [*curve], [*curve.values()])

    def _cluster_for_minmax(self, track_nos: pa.ChunkedArray, points: Points) -> None:
        if not len(points):
            return
        settings = self._settings
        ks = np.random.default_rng(RANDOM_SEED).integers(
            settings.minmax_least_k, settings.minmax_greatest_k + 1, settings.minmax_rounds
        )
        for round_no, k in enumerate(ks):
            assignments = fit_kmeans(points, k, _COARSE_SAMPLE_SIZE, seed=round_no).assignments
            self._append_rows(
                "minmax_clusters", np.full(len(assignments), round_no), assignments, track_nos
            )

    def _evaluate_forest(self, standardizer: Standardizer, scaled_values: Points) -> list[Accuracy]:
        # A fifth of the rows are the test set.
        songs = self._read_query("forest_songs", songs=self._settings.forest_songs * 5 // 4)
        return evaluate_forest(
            standardizer.transform(scaled_values[songs["track_no"].to_numpy()]),
            songs["playlist_type"].to_numpy(),
            songs["is_test"].to_numpy(),
            self._settings.forest_trees,
            self._settings.forest_depth,
        )

    def _get_scaled_values(self, features: tuple[str, ...]) -> Points:
        return np.array([self._audio[feature].to_numpy() for feature in features], np.float32).T

    def _read_query(self, name: str, **parameters: int) -> pa.Table:
        sql = read_sql(f"queries/training/{name}")
        return self._connection.sql(sql, params=parameters).to_arrow_table()

    def _append_rows(self, table: str, *columns: Iterable[Any]) -> None:
        append_rows(self._connection, table, *columns)
