"""Scores with `best`: clusters the seeds, generates candidates, and ranks them with trees."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from playrec_db.methods.als.score import Factors
from playrec_db.methods.base import Method, Scores, SeedGroup
from playrec_db.methods.best.candidates import Candidates, generate_candidates
from playrec_db.methods.item_knn.distances import compute_distances
from playrec_db.methods.numeric import normalize
from playrec_db.methods.sql import METHODS_DIRECTORY, SqlMethod
from playrec_db.query.seeds import Query
from playrec_db.storage.index import FloatArray, Index, IntArray

# This share of the trees scores every candidate, and the rest only the top 2 * depth.
_FIRST_PASS_SHARE = 0.2
# Two clusters of seeds are different tastes if the cosine between their centroids is below this.
_MAX_CENTROID_COSINE = 0.12
_MIN_CLUSTER_SHARE = 0.15
_MAX_CLUSTERS = 4
# The weight of the distance for one seed song, and for one seed artist. More artists divide it.
_SONG_CLOSENESS, _ARTIST_CLOSENESS = 0.55, 2.2
_MAX_CLOSE_ARTISTS = 3
_MIN_SHORT_REQUEST_DEPTH = 120
# A track is related to a request if its artist has this cosine with a top track's artist.
_MIN_STYLE_COSINE, _TOP_TRACK_COUNT = 0.2, 5


class Best(Method):
    """Candidates from knn and als, re-ranked by boosted trees."""

    name = "best"
    needs = ("factors", "ranker")
    min_relative_score = 0.02

    def fit(self, index: Index) -> None:
        self._index = index
        self._factors = Factors.load(index)
        [(trees,)] = index.fetch_rows("queries/serve/trees")
        self._ranker = Ranker(trees)
        self._content = SqlMethod(METHODS_DIRECTORY / "score_content.sql")
        self._content.fit(index)
        self._item_knn = SqlMethod(METHODS_DIRECTORY / "score_item_knn.sql")
        self._item_knn.fit(index)

    def score(self, queries: Sequence[Query], depth: int) -> list[Scores]:
        candidate_sets = generate_candidates(self._index, queries, depth)
        return [
            self._score_query(query, candidates, depth)
            for query, candidates in zip(queries, candidate_sets, strict=True)
        ]

    def score_for_list(
        self, queries: Sequence[Query], depth: int, drops_unrelated: bool
    ) -> list[Scores]:
        """Score `queries`, and let closeness outweigh popularity in those with few artists."""
        artist_sets = [_list_close_artists(query) for query in queries]
        results: dict[int, Scores] = {}
        for is_short in (False, True):
            rows = [row for row, artists in enumerate(artist_sets) if bool(artists) == is_short]
            # Close songs are often not the most probable, so a short request retrieves more.
            batch_depth = max(depth, _MIN_SHORT_REQUEST_DEPTH) if is_short else depth
            if batch := [queries[row] for row in rows]:
                scored = super().score_for_list(batch, batch_depth, drops_unrelated)
                results.update(zip(rows, scored, strict=True))
        return [
            self._penalize_distance(query, artists, results[row], depth)
            if artists
            else results[row]
            for row, (query, artists) in enumerate(zip(queries, artist_sets, strict=True))
        ]

    def cluster_seeds(self, query: Query) -> list[SeedGroup]:
        """Split `query` into tastes by bisecting k-means, so that a minority gets its share."""
        seeds = [seed for seed in query.given if seed.artist_no is not None]
        vectors = normalize(self._factors.embed_seeds(seeds))
        stack = [np.flatnonzero(vectors.any(axis=1))]
        seed_count = len(stack[0])
        clusters: list[IntArray] = []
        while stack:
            rows = stack.pop()
            can_split = len(clusters) + len(stack) + 2 <= _MAX_CLUSTERS
            mask = _bisect(vectors[rows], _MIN_CLUSTER_SHARE * seed_count) if can_split else None
            if mask is None:
                clusters.append(rows)
            else:
                stack += [rows[mask], rows[~mask]]
        if len(clusters) == 1:
            return [SeedGroup(query)]
        return [
            SeedGroup(Query(tuple(seeds[row] for row in rows)), len(rows) / seed_count)
            for rows in clusters
        ]

    def _score_query(self, query: Query, candidates: Candidates, depth: int) -> Scores:
        if query.has_audio and not query.has_terms:
            return self._content.score([query], depth)[0]
        if query.has_terms and not len(candidates.track_nos):
            # An artist in no playlist has no postings or factors, but has neighbours by genre.
            return self._item_knn.score([query], depth)[0]
        return self._ranker.rank(candidates, depth)

    def _penalize_distance(
        self, query: Query, seed_nos: Sequence[int], scores: Scores, depth: int
    ) -> Scores:
        """Return the top `depth` of `scores`, less the distance from the nearest of `seed_nos`."""
        artist_nos = self._index.array("artist_nos")[scores.track_nos]
        distances = compute_distances(
            self._index.array("artist_embeddings"),
            self._index.array("artist_playlists"),
            np.repeat(seed_nos, len(artist_nos)),
            np.tile(artist_nos, len(seed_nos)),
        ).reshape(len(seed_nos), -1)
        weight = (_SONG_CLOSENESS if len(query.song_nos) else _ARTIST_CLOSENESS) / len(seed_nos)
        penalized = scores.scores * np.exp(-weight * distances.min(axis=0))
        return Scores.best_of(scores.track_nos, penalized, depth)

    def _drop_unrelated(self, scores: Scores) -> Scores:
        """Also drop the tracks of `scores` whose artist is far from those of the top tracks."""
        scores = super()._drop_unrelated(scores)
        artist_nos = self._index.array("artist_nos")[scores.track_nos]
        styles = normalize(self._index.array("artist_embeddings")[artist_nos].astype(np.float32))
        cosines = (styles @ styles[:_TOP_TRACK_COUNT].T).max(axis=1, initial=0)
        return scores.take(np.flatnonzero((cosines >= _MIN_STYLE_COSINE) | ~styles.any(axis=1)))


class Ranker:
    """Gradient-boosted trees, or a fixed linear blend if the catalog has none."""

    def __init__(self, trees: str | None) -> None:
        self._has_trees = bool(trees)
        if trees:
            from lightgbm import Booster

            # LightGBM keeps a prediction's range of trees on the booster, which is not
            # thread-safe. So each pass has its own booster.
            first, second = Booster(model_str=trees), Booster(model_str=trees)
            split = int(_FIRST_PASS_SHARE * first.num_trees()) + 1
            self._predict_first_pass = partial(first.predict, num_iteration=split, num_threads=1)
            self._predict_second_pass = partial(
                second.predict, start_iteration=split, num_threads=1
            )
            self._feature_names = first.feature_name()

    def rank(self, candidates: Candidates, depth: int) -> Scores:
        """Return the top `depth` of `candidates`, scored by their relative odds of relevance."""
        if not self._has_trees or not len(candidates.track_nos):
            return Scores.best_of(candidates.track_nos, candidates.features["blend"], depth)
        matrix = candidates.to_matrix(self._feature_names)
        logits = np.asarray(self._predict_first_pass(matrix))
        shortlist = Scores.best_of(np.arange(len(matrix)), logits, 2 * depth)
        rows = shortlist.track_nos
        logits = shortlist.scores + np.asarray(self._predict_second_pass(matrix[rows]))
        return Scores.best_of(candidates.track_nos[rows], np.exp(logits), depth)


def _bisect(vectors: FloatArray, min_size: float) -> NDArray[np.bool] | None:
    """Return the mask of one 2-means cluster of `vectors`, or None if they are one taste."""
    if len(vectors) < 2:
        return None
    outlier = vectors[np.argmin(vectors @ vectors.sum(axis=0))]
    centroids = np.array([outlier, vectors[np.argmin(vectors @ outlier)]])
    for _ in range(4):
        mask: NDArray[np.bool] = vectors @ (centroids[0] - centroids[1]) > 0
        centroids = normalize(np.array([vectors[mask].sum(axis=0), vectors[~mask].sum(axis=0)]))
    is_balanced = min(mask.sum(), (~mask).sum()) >= max(min_size, 1)
    return mask if is_balanced and centroids[0] @ centroids[1] < _MAX_CENTROID_COSINE else None


def _list_close_artists(query: Query) -> list[int]:
    """Return the seed artists of `query`, or none if they are too many to stay close to."""
    artist_nos = {seed.artist_no for seed in query.given if seed.artist_no is not None}
    return sorted(artist_nos) if len(artist_nos) <= _MAX_CLOSE_ARTISTS else []
