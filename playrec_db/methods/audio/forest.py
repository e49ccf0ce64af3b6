"""Measures how well a random forest predicts a playlist's type from one of its songs.

Only the accuracy is stored: a playlist's type is assigned by k-means.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from playrec_db.methods.audio.kmeans import RANDOM_SEED, Labels, Points


class Accuracy(NamedTuple):
    """The accuracy on one part of the split, and that of predicting the majority class."""

    part: str
    songs: int
    accuracy: float
    majority_accuracy: float


def evaluate_forest(
    songs: Points, types: Labels, is_test: NDArray[np.bool_], tree_count: int, max_depth: int
) -> list[Accuracy]:
    """Fit a forest from `songs` to `types`, and score both parts of the split `is_test`.

    Returns an empty list if either part is empty.
    """
    if is_test.all() or not is_test.any():
        return []
    forest = RandomForestClassifier(
        tree_count, max_depth=max_depth, random_state=RANDOM_SEED, n_jobs=-1
    )
    forest.fit(songs[~is_test], types[~is_test])
    majority_type = np.bincount(types[~is_test]).argmax()
    return [
        Accuracy(
            part=part,
            songs=int(mask.sum()),
            accuracy=forest.score(songs[mask], types[mask]),
            majority_accuracy=float(np.mean(types[mask] == majority_type)),
        )
        for part, mask in (("train", ~is_test), ("test", is_test))
    ]
