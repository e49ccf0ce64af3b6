"""Applies the constraints that most tracks fail: ranges of features, years and `trending`."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from playrec_db.constraints import Constraints, format_feature
from playrec_db.methods.base import Scores
from playrec_db.methods.numeric import normalize
from playrec_db.query.dates import get_track_years, get_trending
from playrec_db.query.features import get_feature_values
from playrec_db.storage.index import Index, IntArray

# A related artist has at least this cosine to the mean artist of the top candidates.
_MIN_COSINE, _TOP_CANDIDATE_COUNT = 0.6, 50
# The weight of that cosine, relative to the logarithm of a track's playlist count.
_COSINE_WEIGHT = 10
_MAX_ADDED_TRACKS = 250


def has_ranges(constraints: Constraints) -> bool:
    """Return whether `constraints` has any of the constraints that this module applies."""
    return bool(constraints.features or constraints.years or constraints.trending)


def match_ranges(index: Index, constraints: Constraints, track_nos: IntArray) -> NDArray[np.bool]:
    """Return whether each of `track_nos` lies within the ranges of `constraints`."""
    is_match = np.ones(len(track_nos), bool)
    for feature, minimum, maximum in constraints.features:
        values = get_feature_values(index, feature)[track_nos]
        if minimum is not None:
            is_match &= values >= minimum
        if maximum is not None:
            is_match &= values <= maximum
    if constraints.years:
        years = get_track_years(index).years[track_nos]
        is_match &= (years >= constraints.years[0]) & (years <= constraints.years[1])
    if constraints.trending:
        is_match &= get_trending(index).scores[track_nos] > 0
    return is_match


def list_tracks_in_ranges(index: Index, constraints: Constraints) -> IntArray:
    """Return the tracks within the ranges of `constraints`, most popular or trending first."""
    all_track_nos = np.arange(len(index.array("track_ids")))
    track_nos: IntArray = np.flatnonzero(match_ranges(index, constraints, all_track_nos))
    if constraints.trending:
        return track_nos[np.argsort(-get_trending(index).scores[track_nos], kind="stable")]
    return track_nos


def add_related_tracks(index: Index, scores: Scores, eligible_track_nos: IntArray) -> Scores:
    """Append to `scores` those of `eligible_track_nos` whose artists resemble its top ones.

    A method retrieves an artist's best-known songs, few of which lie within a narrow range.
    """
    artist_nos, embeddings = index.array("artist_nos"), index.array("artist_embeddings")
    top_artist_nos = artist_nos[scores.track_nos[:_TOP_CANDIDATE_COUNT]]
    centroid = normalize(embeddings[top_artist_nos].astype(np.float32)).sum(axis=0)
    track_nos = eligible_track_nos[~np.isin(eligible_track_nos, scores.track_nos)]
    distinct_artist_nos, rows = np.unique(artist_nos[track_nos], return_inverse=True)
    cosines = (normalize(embeddings[distinct_artist_nos].astype(np.float32)) @ normalize(centroid))[
        rows
    ]
    is_related = cosines >= _MIN_COSINE
    weights = _COSINE_WEIGHT * cosines + np.log1p(index.array("track_counts")[track_nos])
    added = Scores.best_of(track_nos[is_related], weights[is_related], _MAX_ADDED_TRACKS).track_nos
    return Scores(
        np.concatenate([scores.track_nos, added]),
        np.concatenate([scores.scores, np.zeros(len(added))]),
        [*scores.reasons, *[""] * len(added)] if scores.reasons else (),
    )


def describe_values(index: Index, constraints: Constraints, track_id: int) -> Iterator[str]:
    """Yield the values of the track `track_id` by which it passes `constraints`, for its reason."""
    track_no = index.array("track_nos")[track_id]
    for feature, _, _ in constraints.features:
        value = float(get_feature_values(index, feature)[track_no])
        yield f"{feature} {format_feature(feature, round(value, 0 if feature == 'tempo' else 2))}"
    if constraints.years and (track_years := get_track_years(index)).is_estimate[track_no]:
        yield f"first seen in {track_years.years[track_no]}"
    if constraints.trending:
        yield f"in {get_trending(index).counts[track_no]:,} of the latest"
