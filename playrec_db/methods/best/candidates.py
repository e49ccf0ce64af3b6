"""The first stage of `best`: candidates from kNN, from ALS and from related artists."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playrec_db.methods.als.score import Factors
from playrec_db.methods.base import Scores
from playrec_db.methods.best.features import KnnScores, compute_features
from playrec_db.methods.numeric import GroupedSum, concatenate_ranges, get_tie_breakers
from playrec_db.query.seeds import Query, serialize_seeds
from playrec_db.storage.index import FloatArray, Index, IntArray

# The candidates from each generator, as multiples of the depth.
_KNN_FACTOR, _ALS_FACTOR, _ARTIST_FACTOR = 2, 3.5, 2.5
# Lower than the default of `als`, since the ranker discards most of these candidates.
_ALS_PROBE_FACTOR = 4
# Up to _SHALLOW_DEPTH, a third of the neighbours gives the same accuracy.
_SHALLOW_DEPTH, _SHALLOW_NEIGHBOUR_COUNT, _NEIGHBOUR_COUNT = 40, 100, 300


@dataclass(frozen=True, slots=True)
class Candidates:
    """One query's candidate tracks, with a column for each feature. NaN is a missing value."""

    track_nos: IntArray
    features: dict[str, FloatArray]

    def to_matrix(self, feature_names: Sequence[str]) -> FloatArray:
        """Return a row for each track, and a column for each of `feature_names`."""
        return np.array([self.features[name] for name in feature_names], np.float32).T.copy()


def generate_candidates(index: Index, queries: Sequence[Query], depth: int) -> list[Candidates]:
    """Return several times `depth` candidates for each of `queries`."""
    neighbour_count = _SHALLOW_NEIGHBOUR_COUNT if depth <= _SHALLOW_DEPTH else _NEIGHBOUR_COUNT
    request_ids, *columns = index.fetch_columns(
        "queries/serve/knn_scores", seeds=serialize_seeds(queries), neighbours=neighbour_count
    )
    masks = (request_ids == request_id for request_id in range(len(queries)))
    return [
        _merge_generators(index, query, KnnScores(*(column[mask] for column in columns)), depth)
        for query, mask in zip(queries, masks, strict=True)
    ]


def _merge_generators(index: Index, query: Query, knn: KnnScores, depth: int) -> Candidates:
    factors = Factors.load(index)
    user_vector = factors.fold_in(query)
    related_artists = factors.artists.search(user_vector, 10 + depth // 3)
    affinities = _compute_artist_affinities(index, query, related_artists)

    def select_top(track_nos: IntArray, scores: FloatArray, factor: float) -> IntArray:
        count = int(factor * depth) + len(query.track_nos)
        if len(track_nos) <= count:
            return track_nos
        # Breaking ties by track_no would leak which tracks the held-out playlists have.
        noise = get_tie_breakers(index.array("track_ids")[track_nos])
        return track_nos[np.argpartition(scores * (1 + 1e-9 * noise), -count)[-count:]]

    als_depth = int(_ALS_FACTOR * depth)
    generated = np.concatenate(
        [
            select_top(knn.track_nos, knn.scores, _KNN_FACTOR),
            select_top(affinities.keys, affinities.totals, _ARTIST_FACTOR),
            factors.songs.search(
                user_vector, als_depth, query.song_nos, _ALS_PROBE_FACTOR
            ).track_nos,
        ]
    )
    # Weight seed tracks -inf, so that `totals > 0` excludes them.
    union = GroupedSum(
        np.append(generated, query.track_nos),
        np.repeat([1, -np.inf], [len(generated), len(query.track_nos)]),
    )
    track_nos = union.keys[(union.totals > 0) & (index.array("track_counts")[union.keys] > 0)]
    features = compute_features(index, query, user_vector, knn, track_nos)
    return Candidates(track_nos, features)


def _compute_artist_affinities(index: Index, query: Query, related_artists: Scores) -> GroupedSum:
    """Score the top tracks of the seeds' artists and of `related_artists`, by popularity."""
    seeds = [seed for seed in query.seeds if seed.artist_no is not None]
    artists = GroupedSum(
        np.append(related_artists.track_nos, [seed.artist_no for seed in seeds]).astype(int),
        np.append(np.maximum(2 * related_artists.scores, 0), [seed.weight for seed in seeds]),
    )
    offsets = index.array("artist_starts")
    starts, sizes = offsets[artists.keys], offsets[artists.keys + 1] - offsets[artists.keys]
    track_nos = index.array("artist_tracks")[concatenate_ranges(starts, sizes)]
    entry_weights = artists.totals / (index.array("artist_counts")[artists.keys] + 2)
    return GroupedSum(
        track_nos, index.array("track_counts")[track_nos] * entry_weights.repeat(sizes)
    )
