"""Trains the gradient-boosted trees that rank the candidates of `best`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import lightgbm
import numpy as np
from scipy.special import expit

from playrec_db.methods.best.holdout import TrainingQuery
from playrec_db.storage.index import FloatArray

# With fewer positives, the fixed blend ranks better than trees.
_MIN_POSITIVES = 3000
# Negatives within _HARD_NEGATIVE_RANK are all kept; the rest are sampled and reweighted.
_NEGATIVE_SAMPLE_RATE = 0.06
_HARD_NEGATIVE_RANK = 100
# More trees would overfit.
_QUERIES_PER_TREE = 20
_PARAMETERS = {
    "learning_rate": 0.13,
    "num_leaves": 31,
    # Strong regularization, since a query's hundreds of rows are correlated.
    "min_data_in_leaf": 1000,
    "feature_fraction": 0.3,
    "lambda_l2": 300,
    "max_bin": 31,
    "force_row_wise": True,
    "deterministic": True,
    "verbose": -1,
}


@dataclass(frozen=True, slots=True)
class QueryGroup:
    """The training rows of one query."""

    features: dict[str, FloatArray]
    labels: FloatArray
    # The inverse of each row's sampling probability.
    sample_weights: FloatArray
    query_weight: float

    @classmethod
    def from_query(cls, query: TrainingQuery) -> "QueryGroup":
        """Label the candidates of `query`, and downsample the negatives."""
        features = query.candidates.features
        labels = np.isin(query.candidates.track_nos, query.hidden)
        is_required = labels | (
            np.minimum(features["knn_score_rank"], features["als_song_rank"]) < _HARD_NEGATIVE_RANK
        )
        is_sampled = (
            np.random.default_rng(query.playlist_no).random(len(labels)) < _NEGATIVE_SAMPLE_RATE
        )
        is_kept = is_required | is_sampled
        return cls(
            {name: column[is_kept] for name, column in features.items()},
            labels[is_kept].astype(np.float32),
            np.where(is_required, 1, 1 / _NEGATIVE_SAMPLE_RATE)[is_kept].astype(np.float32),
            # Normalize by the ideal DCG, as NDCG does.
            10 / np.sum(1 / np.log2(np.arange(max(len(query.hidden), 1)) + 2)),
        )


def build_query_groups(queries: Iterable[TrainingQuery]) -> list[QueryGroup]:
    """Return the group of each of `queries` that has both positives and negatives."""
    return [
        group
        for group in map(QueryGroup.from_query, queries)
        if 0 < group.labels.sum() < len(group.labels)
    ]


def fit_trees(
    groups: Sequence[QueryGroup], max_trees: int, feature_names: Sequence[str] = ()
) -> str | None:
    """Fit up to `max_trees` on `groups`, using `feature_names` or else all features.

    Returns the model as LightGBM text, or None if there are too few positives.
    """
    if sum(group.labels.sum() for group in groups) < _MIN_POSITIVES:
        return None
    feature_names = list(feature_names or groups[0].features)
    loss = _QueryInterceptLoss(groups)
    matrix = np.empty((len(loss.labels), len(feature_names)), np.float32, order="F")
    for column, name in zip(matrix.T, feature_names, strict=True):
        np.concatenate([group.features[name] for group in groups], out=column)
    booster = lightgbm.train(
        _PARAMETERS | {"objective": loss.compute_gradients},
        lightgbm.Dataset(matrix, loss.labels, feature_name=feature_names),
        min(max_trees, len(groups) // _QUERIES_PER_TREE + 2),
    )
    return booster.model_to_string()


class _QueryInterceptLoss:
    """Logistic loss with a free intercept for each query.

    The base rate of positives varies between playlists. The intercepts absorb it, so that the
    trees model only the order within a query.
    """

    def __init__(self, groups: Sequence[QueryGroup]) -> None:
        self.labels = np.concatenate([group.labels for group in groups])
        self._sizes = np.array([len(group.labels) for group in groups])
        self._sample_weights = np.concatenate([group.sample_weights for group in groups])
        self._query_weights = np.array([group.query_weight for group in groups], np.float32).repeat(
            self._sizes
        )
        self._intercepts = np.log(
            self._sum_by_query(self.labels) / self._sum_by_query(self._sample_weights)
        )

    def compute_gradients(
        self, scores: FloatArray, _: lightgbm.Dataset
    ) -> tuple[FloatArray, FloatArray]:
        """Return the gradient and Hessian at `scores`; update the intercepts by a Newton step."""
        probabilities = expit(scores.astype(np.float32) + np.repeat(self._intercepts, self._sizes))
        gradient = self._sample_weights * (probabilities - self.labels)
        hessian = self._sample_weights * probabilities * (1 - probabilities)
        self._intercepts -= np.clip(
            self._sum_by_query(gradient) / (self._sum_by_query(hessian) + 1e-6), -1, 1
        )
        return self._query_weights * gradient, self._query_weights * hessian

    def _sum_by_query(self, values: FloatArray) -> FloatArray:
        return np.add.reduceat(values, self._sizes.cumsum() - self._sizes)
