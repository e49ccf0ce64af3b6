"""Scores with the ALS factors: folds a query in, and searches the item vectors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from playrec_db.methods.base import Method, Scores
from playrec_db.methods.numeric import concatenate_ranges, multiply_pairs
from playrec_db.query.seeds import Query, Seed
from playrec_db.storage.index import FloatArray, Index, IntArray

TERM_KINDS = ("song", "artist", "word")

_EMPTY = np.empty(0, np.int32)
_MIN_PROBED_ROWS = 2000
# The rows that are dequantized at a time, and so stay in the CPU's cache.
_BLOCK_SIZE = 512


class Als(Method):
    """Matrix factorisation, with the seeds folded in exactly."""

    name = "als"
    needs = ("factors",)
    min_relative_score = 0.1

    def fit(self, index: Index) -> None:
        self._factors = Factors.load(index)

    def score(self, queries: Sequence[Query], depth: int) -> list[Scores]:
        factors = self._factors
        return [
            factors.songs.search(factors.fold_in(query), depth, excluded=query.song_nos)
            for query in queries
        ]


class Factors:
    """The item factors of songs, artists and title words, which share one space."""

    def __init__(self, index: Index) -> None:
        # A song_no is also the track_no of the song's most popular track.
        self.songs, self.artists, self.words = (
            QuantizedIvfIndex(index, kind) for kind in TERM_KINDS
        )
        self._inverse_gram = index.array("inverse_gram")

    @classmethod
    def load(cls, index: Index) -> "Factors":
        """Return the factors of `index`, which are read on first use."""
        index.require_model("factors")
        return index.get_or_load(cls, cls)

    def embed_seeds(self, seeds: Iterable[Seed]) -> FloatArray:
        """Return a row for each of `seeds`: its song's vector plus its artist's."""
        pairs = [(seed.song_no, seed.artist_no) for seed in seeds]
        term_nos = np.array([[-1 if no is None else no for no in pair] for pair in pairs], int)
        song_nos, artist_nos = term_nos.reshape(-1, 2).T
        return self.songs.get_vectors(song_nos) + self.artists.get_vectors(artist_nos)

    def embed_tracks(self, index: Index, track_nos: IntArray) -> FloatArray:
        """Return a row for each of `track_nos`: its song's vector plus its artist's."""
        song_vectors = self.songs.get_vectors(index.array("song_nos")[track_nos])
        return song_vectors + self.artists.get_vectors(index.array("artist_nos")[track_nos])

    def fold_in(self, query: Query) -> FloatArray:
        """Return the exact least-squares user vector of a playlist with the terms of `query`."""
        blocks = []
        for terms, field in (
            (self.songs, "song_no"),
            (self.artists, "artist_no"),
            (self.words, "word_no"),
        ):
            weights: dict[int, float] = defaultdict(float)
            for seed in query.seeds:
                if seed.weight > 0 and (term_no := getattr(seed, field)) is not None:
                    weights[term_no] += seed.weight
            term_nos, counts = np.fromiter(weights, int), np.fromiter(weights.values(), float)
            confidences = compute_confidence(counts, terms.get_confidences(term_nos))
            blocks.append((terms.get_vectors(term_nos), confidences))
        vectors, confidences = map(np.concatenate, zip(*blocks, strict=True))
        whitened = vectors @ self._inverse_gram
        excess = (confidences - 1)[:, np.newaxis]
        # By the push-through identity, the system has the size of the terms or of the factors.
        if len(vectors) < vectors.shape[1]:
            system = np.eye(len(vectors)) + excess * (vectors @ whitened.T)
            solution = np.linalg.solve(system, confidences) @ whitened
        else:
            system = np.eye(vectors.shape[1]) + whitened.T @ (excess * vectors)
            solution = np.linalg.solve(system, confidences @ whitened)
        user_vector: FloatArray = solution.astype(np.float32)
        return user_vector

    def fold_in_each(self, kind: str, term_nos: IntArray) -> FloatArray:
        """Return, for each of `term_nos` of `kind`, the user vector of that one term."""
        terms = (self.songs, self.artists, self.words)[TERM_KINDS.index(kind)]
        vectors, confidences = terms.get_vectors(term_nos), terms.get_confidences(term_nos)
        whitened: FloatArray = vectors @ self._inverse_gram
        scales = confidences / (1 + (confidences - 1) * np.vecdot(vectors, whitened))
        whitened *= scales[:, np.newaxis]
        return whitened


class QuantizedIvfIndex:
    """The factors of one kind of term: int8 vectors, in the cells of an inverted file.

    Cell 0 holds the vectors with the largest norms, and is always probed.
    """

    def __init__(self, index: Index, kind: str) -> None:
        self._centroids = index.array(f"{kind}_cell_centres")
        self._cell_starts = index.array(f"{kind}_cell_starts")
        table = index.fetch_table("queries/serve/factors", kind=kind)
        self.term_nos, confidences, norms, scales = (
            np.concatenate([chunk.to_numpy() for chunk in table[name].chunks] or [_EMPTY])
            for name in ("number", "confidence", "length", "step")
        )
        # A final row of zeros represents every term without factors.
        factor_count = self._centroids.shape[1]
        codes = [chunk.values.to_numpy() for chunk in table["steps"].chunks]
        codes.append(np.zeros(factor_count, np.int8))
        self._codes = np.concatenate(codes).reshape(-1, factor_count)
        self._scales, self._norms, self._confidences = (
            np.append(column, 0).astype(np.float32) for column in (scales, norms, confidences)
        )
        self._rows = np.full(self.term_nos.max(initial=0) + 2, len(self.term_nos), np.int32)
        self._rows[self.term_nos] = np.arange(len(self.term_nos))

    def get_vectors(self, term_nos: IntArray) -> FloatArray:
        """Return a row for each of `term_nos`; zeros for -1, and for a term without factors."""
        rows = self._get_rows(term_nos)
        vectors: FloatArray = self._codes[rows].astype(np.float32)
        vectors *= self._scales[rows, np.newaxis]
        return vectors

    def get_confidences(self, term_nos: IntArray) -> FloatArray:
        return self._confidences[self._get_rows(term_nos)]

    def project(self, term_nos: IntArray, directions: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the dot products of `term_nos` with `directions` (columns), and their norms."""
        rows = self._get_rows(term_nos)
        products = self._multiply_codes(rows, directions) * self._scales[rows, np.newaxis]
        return products, self._norms[rows]

    def score_pairs(
        self, user_vectors: FloatArray, user_rows: IntArray, term_nos: IntArray
    ) -> FloatArray:
        """Return the dot product of each of `term_nos` with its row of `user_vectors`."""
        rows = self._get_rows(term_nos)
        return multiply_pairs(user_vectors, user_rows, self._codes, rows) * self._scales[rows]

    def search(
        self,
        user_vector: FloatArray,
        depth: int,
        excluded: IntArray = _EMPTY,
        probe_factor: int = 10,
    ) -> Scores:
        """Return the `depth` terms with the largest dot products, approximately, except `excluded`.

        Beyond a minimum, `probe_factor` rows are scored for each term that is returned.
        """
        if not user_vector.any() or not len(self.term_nos):
            return Scores(_EMPTY, user_vector[:0])
        count = depth + len(excluded)
        cells = np.append(0, 1 + np.argsort(-(self._centroids @ user_vector), kind="stable"))
        sizes = np.diff(self._cell_starts)[cells]
        cell_count = sizes.cumsum().searchsorted(_MIN_PROBED_ROWS + probe_factor * count) + 1
        rows = concatenate_ranges(self._cell_starts[cells[:cell_count]], sizes[:cell_count])
        products = self._multiply_codes(rows, user_vector) * self._scales[rows]
        top = Scores.best_of(self.term_nos[rows], products, count)
        is_included = np.isin(top.track_nos, excluded, invert=True, kind="sort")
        return top.take(is_included.nonzero()[0][:depth])

    def _multiply_codes(self, rows: IntArray, directions: FloatArray) -> FloatArray:
        starts = range(0, len(rows) or 1, _BLOCK_SIZE)
        blocks = (self._codes.take(rows[start : start + _BLOCK_SIZE], axis=0) for start in starts)
        return np.concatenate([block.astype(np.float32) @ directions for block in blocks])

    def _get_rows(self, term_nos: IntArray) -> IntArray:
        rows: IntArray = self._rows[np.minimum(term_nos, len(self._rows) - 1)]
        return rows


def compute_confidence(counts: FloatArray, term_weights: FloatArray) -> FloatArray:
    """Return the ALS confidence of terms that a playlist has `counts` times."""
    return np.sqrt(counts, dtype=np.float32) * term_weights
