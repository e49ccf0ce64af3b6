"""Finds the catalog's themes that are nearest in meaning to a text."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from playrec_db.query.text.sentence_model import SentenceModel
from playrec_db.query.text.tokens import CONTENT_ROLES, tokenize
from playrec_db.query.text.vocabulary import OCCASION_MOODS, MoodTerm
from playrec_db.storage.queries import Queries

Matrix = NDArray[np.float32]

_NEIGHBOUR_COUNT = 14
# A theme's score gains this weight times the log of its playlist count, which is capped.
_POPULARITY_WEIGHT, _POPULARITY_CAP = 0.06, 200
# The weight of the cosine between a theme's music and the music predicted for the text.
_MUSIC_WEIGHT = 0.5
# The model overrates a theme that shares a word with the text: "house" in "house cleaning".
_SHARED_WORD_PENALTY = 0.2
# The regression trains on this many themes, each weighted by its capped playlist count.
_ANCHOR_COUNT, _ANCHOR_WEIGHT_CAP = 1500, 40
_KERNEL_SHARPNESS, _RIDGE = 5, 12
_SOFTMAX_TEMPERATURE = 0.25
# A theme is dropped if its cosine is this far below the highest, whatever its score.
_MAX_COSINE_GAP = 0.35
# A theme with fewer playlists is no evidence that the text was understood.
_MIN_PLAYLIST_COUNT = 4
# An occasion is used if no common theme reaches the first cosine, and it leads them by the margin.
_SUFFICIENT_COSINE, _MIN_OCCASION_COSINE, _OCCASION_MARGIN = 0.8, 0.75, 0.1
_MAX_MULTILINGUAL_PIECES = 3
_SUFFIXES = ("", "s", "es", "ed", "er", "ers", "ing", "ly", "y")


def embed_theme(model: SentenceModel, words: str) -> Matrix:
    """Embed `words` in an English prompt about music, unless `model` is multilingual."""
    return model.embed(words if model.is_multilingual else f"songs about {words}")


@dataclass(frozen=True, slots=True)
class SemanticMatch:
    # The nearest themes, in descending order of weight, which is at most 1.
    weights: dict[str, float]
    # The cosine of the nearest theme that has enough playlists.
    cosine: float
    # The mood of an occasion that is nearer than any theme.
    mood: MoodTerm | None


class ThemeEmbeddingIndex:
    """The embeddings of a catalog's themes. Threads may share it."""

    def __init__(self, model: SentenceModel, themes: pa.Table) -> None:
        self._model = model
        self._labels: list[str] = themes["label"].to_pylist()
        self._rows = {label: row for row, label in enumerate(self._labels)}
        self._vectors = _normalize(_to_matrix(themes["vector"]))
        counts = themes["playlist_count"].to_numpy()
        self._prior = _POPULARITY_WEIGHT * np.log(np.minimum(counts, _POPULARITY_CAP))
        self._is_evidence = counts >= min(_MIN_PLAYLIST_COUNT, np.quantile(counts, 0.8))
        self._is_common = counts >= _MIN_PLAYLIST_COUNT
        self._fit_music_regression(themes["music"], counts)

    @classmethod
    def load(cls, queries: Queries) -> Self | None:
        """Return the index of `queries`, or None if it has no sentence model or no themes."""
        if not queries.fetch_rows("queries/language/has_model"):
            return None
        themes = queries.fetch_table("queries/language/themes")
        [stored] = queries.fetch_rows("queries/language/model")
        return cls(SentenceModel(*stored), themes) if len(themes) else None

    def has_word(self, word: str) -> bool:
        """Return whether the model's vocabulary has `word`. If not, it is often a name."""
        if self._model.is_multilingual:
            return 0 < len(self._model.pieces(word)) <= _MAX_MULTILINGUAL_PIECES
        parts = [self._model.pieces(part) for part in re.findall(r"[^\W_]{2,}", word)]
        return bool(parts) and all(
            pieces and "".join(pieces[1:]).replace("#", "") in _SUFFIXES for pieces in parts
        )

    def search(self, text: str) -> SemanticMatch:
        """Return the themes that are nearest to `text`."""
        vector = embed_theme(self._model, text)
        # einsum, since BLAS would start its threads for a millisecond of work.
        cosines = np.einsum("ij,j", self._vectors, vector)
        music = np.einsum("i,ij", _apply_kernel(cosines[self._anchors]), self._coefficients)
        music_cosines = np.einsum("ij,j", self._music, _normalize(music))
        scores = cosines + self._prior + _MUSIC_WEIGHT * music_cosines
        words = {*text.lower().split()} - {text.lower()}
        scores[[self._rows[word] for word in words if word in self._rows]] -= _SHARED_WORD_PENALTY
        top = np.argsort(-scores, kind="stable")[: 3 * _NEIGHBOUR_COUNT]
        top = top[cosines[top] >= cosines[top].max() - _MAX_COSINE_GAP]
        rows = [row for row in top if _has_content(self._labels[row])][:_NEIGHBOUR_COUNT]
        weights = np.exp((scores[rows] - scores[rows[:1]]) / _SOFTMAX_TEMPERATURE)
        return SemanticMatch(
            {self._labels[row]: float(weight) for row, weight in zip(rows, weights, strict=True)},
            float(cosines[self._is_evidence].max()),
            self._match_occasion(vector, cosines[self._is_common].max(initial=0)),
        )

    def _match_occasion(self, vector: Matrix, theme_cosine: float) -> MoodTerm | None:
        if theme_cosine >= _SUFFICIENT_COSINE:
            return None
        cosines = np.einsum("ij,j", self._occasion_vectors, vector)
        is_near = cosines.max() >= max(_MIN_OCCASION_COSINE, theme_cosine + _OCCASION_MARGIN)
        return [*OCCASION_MOODS.values()][cosines.argmax()] if is_near else None

    @cached_property
    def _occasion_vectors(self) -> Matrix:
        return np.stack([embed_theme(self._model, occasion) for occasion in OCCASION_MOODS])

    def _fit_music_regression(self, music: pa.ChunkedArray, counts: NDArray[np.int32]) -> None:
        """Fit a kernel ridge regression from a theme's embedding to the `music` of its playlists.

        "Cowboy boots" is near no title, but a little nearer to all those that have country songs.
        """
        is_known = music.is_valid().to_numpy()
        known = _to_matrix(music.drop_null()) if is_known.any() else np.zeros((0, 1), np.float32)
        top = np.argsort(-counts[is_known], kind="stable")[:_ANCHOR_COUNT]
        self._anchors = np.flatnonzero(is_known)[top]
        anchors = self._vectors[self._anchors]
        weights = np.minimum(counts[self._anchors], _ANCHOR_WEIGHT_CAP).astype(np.float32)
        system = _apply_kernel(anchors @ anchors.T) + np.diag(_RIDGE / weights)
        self._coefficients = np.linalg.solve(system, known[top])
        # A genre may be the title of no playlist, so its music is predicted.
        imputed = np.empty((len(is_known), known.shape[1]), np.float32)
        imputed[is_known] = known
        imputed[~is_known] = (
            _apply_kernel(self._vectors[~is_known] @ anchors.T) @ self._coefficients
        )
        self._music = _normalize(imputed)


def _apply_kernel(cosines: Matrix) -> Matrix:
    return np.exp(_KERNEL_SHARPNESS * (cosines - 1))


@lru_cache(maxsize=10_000)
def _has_content(label: str) -> bool:
    """Return False for a `label` such as "my songs" or "the best"."""
    return any(token.role in CONTENT_ROLES for token in tokenize(label))


def _to_matrix(lists: pa.ChunkedArray) -> Matrix:
    values: Matrix = lists.combine_chunks().flatten().to_numpy().astype(np.float32)
    return values.reshape(len(lists), -1)


def _normalize(vectors: Matrix) -> Matrix:
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    normalized: Matrix = vectors / np.maximum(norms, np.finfo(np.float32).tiny)
    return normalized
