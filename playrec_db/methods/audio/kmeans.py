"""k-means over named features: fitted on a sample, then applied to every point."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans

Points = NDArray[np.float32]
Labels = NDArray[np.int32]

RANDOM_SEED = 0

# Adjectives for a low and a high value of each feature that a listener would recognize.
_ADJECTIVES: dict[str, tuple[str | None, str]] = {
    "acousticness": ("electric", "acoustic"),
    "danceability": (None, "danceable"),
    "energy": ("calm", "energetic"),
    "instrumentalness": (None, "instrumental"),
    "liveness": (None, "live"),
    "loudness": ("quiet", "loud"),
    "mode": ("minor-key", "major-key"),
    "popularity": ("niche", "mainstream"),
    "speechiness": (None, "wordy"),
    "tempo": ("slow", "fast"),
    "valence": ("moody", "cheerful"),
}


@dataclass(frozen=True, slots=True)
class Standardizer:
    """Converts features to z-scores, so that each has equal weight in a distance."""

    features: tuple[str, ...]
    means: Points
    stds: Points

    @classmethod
    def fit(
        cls, features: tuple[str, ...], scaled_values: Points, weights: Points
    ) -> "Standardizer":
        """Compute the mean and standard deviation of `scaled_values`, weighted by `weights`."""
        means = np.zeros(len(features), np.float32)
        stds = np.ones(len(features), np.float32)
        for index, column in enumerate(scaled_values.T):
            is_known = ~np.isnan(column)
            if is_known.any():
                values, known_weights = column[is_known], weights[is_known]
                means[index] = np.average(values, weights=known_weights)
                variance = np.average((values - means[index]) ** 2, weights=known_weights)
                # The floor avoids amplifying a nearly constant feature, such as time signature.
                stds[index] = max(np.sqrt(variance), 0.1)
        return cls(features, means, stds)

    def transform(self, scaled_values: Points) -> Points:
        """Standardize `scaled_values`, with 0 for NaN, as `audio_points` does for seeds in SQL."""
        return np.nan_to_num((scaled_values - self.means) / self.stds, copy=False)

    def describe_centroid(self, centroid: Points) -> str:
        """Describe the three largest deviations of `centroid`, as in `acoustic, calm, quiet`."""
        deviations = sorted(
            zip(self.features, centroid, strict=True), key=lambda pair: -abs(pair[1])
        )
        words = [
            word
            for feature, deviation in deviations
            if feature in _ADJECTIVES
            and abs(deviation) > 0.2
            and (word := _ADJECTIVES[feature][int(deviation > 0)])
        ]
        return ", ".join(words[:3]) or "middle of the road"


@dataclass(frozen=True, slots=True)
class Clustering:
    """The result of k-means."""

    centroids: Points
    # The cluster of each point.
    assignments: Labels


def fit_kmeans(
    points: Points, k: int, max_points: int, weights: Points | None = None, seed: int = RANDOM_SEED
) -> Clustering:
    """Assign all `points` to up to `k` clusters, fitted on at most `max_points` of them."""
    sample, weights = _sample_points(points, weights, max_points, seed)
    model = _fit_model(sample, weights, min(k, _count_distinct(sample)), seed, restarts=3)
    return Clustering(model.cluster_centers_, model.predict(points))


def compute_elbow_curve(
    points: Points, max_k: int, max_points: int, weights: Points | None = None
) -> dict[int, float]:
    """Return the mean squared distance of `points` to their centroids, for each k to `max_k`."""
    sample, weights = _sample_points(points, weights, max_points, RANDOM_SEED)
    ks = range(1, min(max_k, _count_distinct(sample)) + 1)
    return {k: _fit_model(sample, weights, k).inertia_ / float(weights.sum()) for k in ks}


def _sample_points(
    points: Points, weights: Points | None, max_points: int, seed: int
) -> tuple[Points, Points]:
    """Return `points` and `weights`, or a weighted sample of `max_points` with unit weights."""
    if weights is None:
        weights = np.ones(len(points), np.float32)
    if len(points) <= max_points:
        return points, weights
    probabilities = weights.astype(float) / weights.sum(dtype=float)
    indices = np.random.default_rng(seed).choice(len(points), max_points, p=probabilities)
    return points[indices], np.ones(max_points, np.float32)


def _count_distinct(points: Points) -> int:
    """Count the `points` that are distinct after rounding, which is an upper bound on k."""
    return len({point.tobytes() for point in np.rint(points * 100).astype(np.int32)})


def _fit_model(
    points: Points, weights: Points, k: int, seed: int = RANDOM_SEED, restarts: int = 1
) -> KMeans:
    model = KMeans(k, n_init=restarts, max_iter=50, tol=1e-3, random_state=seed)
    return model.fit(points, sample_weight=weights)
