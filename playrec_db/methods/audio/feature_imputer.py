"""Imputes a track's audio features from those of related tracks.

The inputs are the means and weights of the measured tracks in its playlists, in its artist's
playlists, by its artist, on its album and of its song. They are leave-one-out, so that a measured
track's inputs are distributed as an unmeasured track's are.
"""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.neural_network import MLPRegressor

Matrix = NDArray[np.float32]
IntArray = NDArray[np.int64]

_MAX_EXAMPLES = 40_000
# With fewer examples, a network adds nothing to the ridge regression.
_MIN_NETWORK_EXAMPLES = 5000
_RIDGE_PENALTIES = (3.0, 30.0, 300.0)
_ERROR_PENALTY = 100
# A playlist's weight is divided by its count of measured tracks plus this.
_PLAYLIST_DAMPING = 5
# The floor of a predicted error, as a share of the mean error.
_MIN_ERROR_SHARE = 0.2
# For the means by playlist, by the artist's playlists, by artist, by album and by song: the weight
# of the prior, and the support at which the mean's reliability is 0.5.
_PRIOR_WEIGHTS = (0.3, 0.3, 1, 1, 0.1)
_HALF_SATURATION_WEIGHTS = (1, 3, 3, 1, 0.1)
# This share of the examples is trained with its artist, album and song inputs zeroed.
_ARTIST_DROPOUT_SHARE = 0.25
_ROWS_PER_BATCH = 50_000


@dataclass(frozen=True, slots=True)
class TrackAttributes:
    """Arrays with a row per track."""

    # The audio features, scaled to [0, 1], with NaN where missing.
    scaled_values: Matrix
    # Dense numbers from 0, or -1 for none.
    artists: IntArray
    albums: IntArray
    songs: IntArray
    # Other predictors, such as "live" in the title, scaled to be near 0.
    side_features: Matrix


class FeatureImputer:
    """Ridge regression, averaged with a small neural network if there are enough examples."""

    def __init__(self, tracks: TrackAttributes, playlists: Iterable[csr_array]) -> None:
        """Fit on the measured `tracks`. `playlists` are batches of playlist-by-track rows."""
        is_measured = ~np.isnan(tracks.scaled_values.sum(axis=1))
        measured = tracks.scaled_values[is_measured]
        self._means, self._stds = measured.mean(axis=0), measured.std(axis=0) + 1e-6
        scaled = np.where(
            is_measured[:, None], (tracks.scaled_values - self._means) / self._stds, 0
        )
        # The last column counts, so that one sum gives both a total and its weight.
        values = np.column_stack([scaled, is_measured]).astype(np.float32)
        self._side_features = tracks.side_features
        self._sums = [
            *_sum_others_in_playlists(playlists, tracks.artists, values),
            *(
                _sum_others_in_group(groups, values)
                for groups in (tracks.artists, tracks.albums, tracks.songs)
            ),
        ]
        examples = np.random.default_rng(0).permutation(np.flatnonzero(is_measured))[:_MAX_EXAMPLES]
        self._fit(examples, values[examples, :-1])

    def estimate(self, rows: IntArray) -> Iterator[tuple[IntArray, Matrix, Matrix]]:
        """Yield batches of those `rows` with a measured neighbour, their estimates and errors."""
        rows = rows[np.any([sums[:, -1] > 0 for sums in self._sums], axis=0)[rows]]
        for start in range(0, len(rows), _ROWS_PER_BATCH):
            batch = rows[start : start + _ROWS_PER_BATCH]
            base_inputs, crossed_inputs = _build_inputs(
                self._get_sums(batch), self._side_features[batch]
            )
            scaled_values = self._predict(base_inputs, crossed_inputs) * self._stds + self._means
            errors = self._predict_errors(crossed_inputs) * self._stds
            yield batch, scaled_values.clip(0, 1), errors.clip(0, 1)

    def _fit(self, rows: IntArray, targets: Matrix) -> None:
        sums = self._get_sums(rows)
        # Dropout corrects a covariate shift: unmeasured tracks tend to have unmeasured artists.
        dropout_rows = np.argsort(sums[2][:, -1] > 0, kind="stable")[
            : int(len(rows) * _ARTIST_DROPOUT_SHARE)
        ]
        for by_artist in sums[2:]:
            by_artist[dropout_rows] = 0
        base_inputs, crossed_inputs = _build_inputs(sums, self._side_features[rows])
        self._ridge = RidgeCV(_RIDGE_PENALTIES, store_cv_results=True).fit(crossed_inputs, targets)
        self._network = None
        if len(rows) >= _MIN_NETWORK_EXAMPLES:
            self._network = _fit_network(base_inputs, targets)
        # These residuals are leave-one-out.
        squared_residuals = self._ridge.cv_results_[..., _RIDGE_PENALTIES.index(self._ridge.alpha_)]
        residuals = np.sqrt(squared_residuals).reshape(targets.shape)
        # Absolute residuals are more stable targets than squares; rescale them to standard errors.
        self._error_model = Ridge(_ERROR_PENALTY).fit(crossed_inputs, residuals)
        self._min_error = _MIN_ERROR_SHARE * residuals.mean(axis=0) + 1e-6
        self._error_scale = np.float32(1)
        self._error_scale = np.sqrt(
            ((residuals / self._predict_errors(crossed_inputs)) ** 2).mean(axis=0)
        )

    def _predict(self, base_inputs: Matrix, crossed_inputs: Matrix) -> Matrix:
        linear = _predict_matrix(self._ridge, crossed_inputs)
        return (
            (linear + _predict_matrix(self._network, base_inputs)) / 2 if self._network else linear
        )

    def _predict_errors(self, crossed_inputs: Matrix) -> Matrix:
        residuals = np.maximum(_predict_matrix(self._error_model, crossed_inputs), self._min_error)
        return np.asarray(residuals * self._error_scale)

    def _get_sums(self, rows: IntArray) -> list[Matrix]:
        return [sums[rows] for sums in self._sums]


def _build_inputs(sums: list[Matrix], side_features: Matrix) -> tuple[Matrix, Matrix]:
    """Return the inputs from `sums` and `side_features`, without and with interaction terms.

    Those terms let a linear model weight each mean by its support.
    """
    means = [
        _compute_smoothed_mean(totals, prior_weight)
        for totals, prior_weight in zip(sums, _PRIOR_WEIGHTS, strict=True)
    ]
    weights = np.column_stack([totals[:, -1] for totals in sums]).clip(min=0)
    base_inputs = np.hstack([*means, np.log1p(weights), side_features])
    reliabilities = np.hsplit(weights / (weights + _HALF_SATURATION_WEIGHTS), len(sums))
    products = [mean * reliability for mean in means[:3] for reliability in reliabilities]
    return base_inputs, np.hstack([base_inputs, *products], dtype=np.float32)


def _predict_matrix(model: Ridge | RidgeCV | MLPRegressor, inputs: Matrix) -> Matrix:
    """Return the predictions of `model` for `inputs` as a matrix, even for one target."""
    return np.asarray(model.predict(inputs), np.float32).reshape(len(inputs), -1)


def _fit_network(inputs: Matrix, targets: Matrix) -> MLPRegressor:
    network = MLPRegressor(
        hidden_layer_sizes=(128,),
        alpha=0.3,
        batch_size=256,
        learning_rate_init=0.002,
        max_iter=20,
        random_state=0,
    )
    # max_iter is low on purpose, as early stopping.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return network.fit(inputs, targets.squeeze())


def _sum_others_in_playlists(
    playlists: Iterable[csr_array], artists: IntArray, values: Matrix
) -> tuple[Matrix, Matrix]:
    """Sum `values` over the other tracks in each track's `playlists`, and likewise by artist."""
    membership = _build_membership(artists)
    track_sums, self_weights = np.zeros_like(values), np.zeros_like(values[:, :1])
    artist_sums = np.zeros((membership.shape[1], values.shape[1]), np.float32)
    for batch in playlists:
        totals = batch @ values
        weights = 1 / (totals[:, -1:] + _PLAYLIST_DAMPING)
        self_weights += batch.T @ weights
        track_sums += batch.T @ (totals * weights)
        artist_sums += ((batch @ membership) > 0).T @ (totals * weights)
    self_sums = self_weights * values
    return track_sums - self_sums, membership @ (artist_sums - membership.T @ self_sums)


def _sum_others_in_group(groups: IntArray, values: Matrix) -> Matrix:
    membership = _build_membership(groups)
    others: Matrix = membership @ (membership.T @ values) - values * (groups >= 0)[:, None]
    return others


def _build_membership(groups: IntArray) -> csr_array:
    """Return the one-hot encoding of `groups`, with a row of zeros for -1."""
    rows = np.flatnonzero(groups >= 0)
    shape = (len(groups), groups.max() + 2)
    return csr_array((np.ones(len(rows), np.float32), (rows, groups[rows])), shape)


def _compute_smoothed_mean(sums: Matrix, prior_weight: float) -> Matrix:
    """Return the means in `sums`, shrunk by `prior_weight` towards the catalog's mean of 0."""
    return sums[:, :-1] / (sums[:, -1:] + prior_weight)
