"""Stores estimates of missing audio features, so that a mood can score every song."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from playrec_db.methods.interactions import Interactions
from playrec_db.storage.index import FloatArray, IntArray
from playrec_db.storage.model_tables import append_rows
from playrec_db.storage.sql import read_sql

# In the order of serving.estimates. Key and time signature cannot be predicted from context.
_FEATURES = (
    *("acousticness", "danceability", "energy", "instrumentalness", "liveness"),
    *("loudness", "mode", "speechiness", "tempo", "valence"),
)
_SIDE_FEATURES = (
    *("is_live", "is_remix", "is_acoustic", "is_instrumental", "has_guest", "is_reissue"),
    *("is_interlude", "is_classical", "length", "lacks_length", "era", "lacks_era", "reach"),
)
_MIN_EXAMPLES = 50
_PLAYLISTS_PER_BATCH = 100_000


def estimate_features(
    connection: DuckDBPyConnection, interactions: Interactions, max_tracks: int
) -> None:
    """Estimate the missing features of the `max_tracks` most popular tracks.

    A feature that is measured for too few tracks is not estimated.
    """
    count_query = connection.sql(
        read_sql("queries/training/count_measured"), params={"max_tracks": max_tracks}
    )
    [counts] = count_query.to_arrow_table().to_pylist()
    min_count = max(_MIN_EXAMPLES, max(counts[feature] for feature in _FEATURES) / 2)
    features = [feature for feature in _FEATURES if counts[feature] >= min_count]
    if not features or not counts["incomplete"]:
        return
    from playrec_db.methods.audio.feature_imputer import FeatureImputer, TrackAttributes

    table = connection.execute(
        read_sql("queries/training/estimation_tracks"), {"max_tracks": max_tracks}
    )
    columns = {name: np.ma.filled(column, np.nan) for name, column in table.fetchnumpy().items()}
    scaled_values = np.column_stack([columns.pop(feature) for feature in features])
    side_features = np.column_stack([columns.pop(name) for name in _SIDE_FEATURES]).astype(
        np.float32
    )
    track_nos, is_missing = columns["track_no"], np.isnan(scaled_values)
    incomplete_rows = np.flatnonzero(is_missing.any(axis=1))
    if not len(incomplete_rows) or len(scaled_values) - len(incomplete_rows) < _MIN_EXAMPLES:
        return
    tracks = TrackAttributes(
        scaled_values, columns["artist_no"], columns["album_no"], columns["song_no"], side_features
    )
    # The matrices are narrow, so more BLAS threads would only add synchronization.
    with threadpool_limits(1, "blas"):
        imputer = FeatureImputer(tracks, _iterate_playlist_batches(interactions, track_nos))
        for rows, *estimates in imputer.estimate(incomplete_rows):
            stored = [
                column
                for values in estimates
                for column in _build_columns(values, is_missing[rows], features)
            ]
            append_rows(connection, "estimates", track_nos[rows], *stored)


def _build_columns(
    values: FloatArray, is_missing: NDArray[np.bool_], features: list[str]
) -> list[pa.Array]:
    """Return a column of `values` per feature: null unless `is_missing` and in `features`."""
    estimated = {
        feature: pa.array(values[:, index], mask=~is_missing[:, index])
        for index, feature in enumerate(features)
    }
    return [estimated.get(feature, pa.nulls(len(values), pa.float32())) for feature in _FEATURES]


def _iterate_playlist_batches(
    interactions: Interactions, track_nos: IntArray
) -> Iterator[csr_array]:
    for start in range(0, interactions.tracks.shape[0], _PLAYLISTS_PER_BATCH):
        yield interactions.tracks[start : start + _PLAYLISTS_PER_BATCH][:, track_nos].astype(
            np.float32
        )
