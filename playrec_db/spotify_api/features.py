"""Reads measured and estimated audio features, as Spotify's objects and as distances to targets."""

from collections.abc import Mapping, Sequence

import numpy as np

from playrec_db.errors import PlayrecError
from playrec_db.query.features import get_feature_values
from playrec_db.spotify_api.ids import UnknownIdError, find_track_nos, validate_ids
from playrec_db.spotify_api.objects import JsonObject, build_identifiers
from playrec_db.storage.index import FloatArray, Index, IntArray

MAX_IDS = 100

_ESTIMATED_FEATURES = (
    *("acousticness", "danceability", "energy", "instrumentalness", "liveness"),
    *("loudness", "mode", "speechiness", "tempo", "valence"),
)
_CATEGORICAL_FEATURES = ("key", "time_signature")
_INTEGER_FEATURES = ("mode", *_CATEGORICAL_FEATURES)
# Spotify's value for a key that was not detected.
_UNKNOWN_KEY = -1
# The distance between two values of a categorical feature, in standard deviations.
_MISMATCH_DISTANCE = 2


def fetch_audio_features(index: Index, spotify_ids: Sequence[str]) -> list[JsonObject | None]:
    """Return the audio features of each of `spotify_ids`, or None if the catalog has none."""
    if not 1 <= len(spotify_ids) <= MAX_IDS:
        raise PlayrecError(f"ids must have from 1 to {MAX_IDS} ids, got {len(spotify_ids)}.")
    return [
        None if track_no is None else _build_audio_features(index, spotify_id, track_no)
        for spotify_id, track_no in zip(
            spotify_ids, find_track_nos(index, spotify_ids), strict=True
        )
    ]


def fetch_track_features(index: Index, spotify_id: str) -> JsonObject:
    """Return the audio features of `spotify_id`, or raise if the catalog has none."""
    validate_ids("id", [spotify_id])
    [features] = fetch_audio_features(index, [spotify_id])
    if features is None:
        raise UnknownIdError(
            f"The catalog has no audio features for the track {spotify_id}: "
            "load a file that has them, or run `playrec enrich`."
        )
    return features


def compute_target_distances(
    index: Index, track_nos: IntArray, targets: Mapping[str, float]
) -> FloatArray:
    """Return the distance of each of `track_nos` from `targets`, in standard deviations.

    An estimate adds its standard error, and an unknown value counts as a random track's.
    """
    squared_distances = np.zeros(len(track_nos))
    for feature, target in targets.items():
        values = get_feature_values(index, feature)[track_nos]
        mean, deviation = _get_moments(index, feature)
        if feature in _CATEGORICAL_FEATURES:
            squared_distances += _MISMATCH_DISTANCE**2 * (values != target)
            continue
        errors = np.zeros(len(values))
        if feature in _ESTIMATED_FEATURES:
            estimates = _get_estimates(index, feature)[:, track_nos]
            values, errors = np.where(np.isnan(values), estimates, [values, errors])
        values, errors = np.where(np.isnan(values), [[mean], [deviation]], [values, errors])
        squared_distances += ((values - target) ** 2 + errors**2) / (deviation or 1) ** 2
    return np.sqrt(squared_distances)


def _build_audio_features(index: Index, spotify_id: str, track_no: int) -> JsonObject | None:
    values = {
        feature: float(get_feature_values(index, feature)[track_no])
        for feature in (*_ESTIMATED_FEATURES, *_CATEGORICAL_FEATURES)
    }
    estimates = {
        feature: round(float(estimate), 3)
        for feature in _ESTIMATED_FEATURES
        if np.isnan(values[feature])
        and not np.isnan(estimate := _get_estimates(index, feature)[0, track_no])
    }
    known = {
        feature: round(value) if feature in _INTEGER_FEATURES else value
        for feature, value in (values | estimates).items()
        if not np.isnan(value)
    }
    if not known:
        return None
    seconds = float(get_feature_values(index, "duration")[track_no])
    track = build_identifiers("track", spotify_id)
    return {
        **dict.fromkeys(values),
        "key": _UNKNOWN_KEY,
        **known,
        "duration_ms": None if np.isnan(seconds) else round(1000 * seconds),
        "id": spotify_id,
        "type": "audio_features",
        "uri": track["uri"],
        "track_href": track["href"],
        "analysis_url": None,
        "is_estimated": bool(estimates),
        "estimated_features": [*estimates],
    }


def _get_estimates(index: Index, feature: str) -> FloatArray:
    """Return two rows by track_no: the estimates of `feature`, and their errors. NaN is unknown."""

    def load_estimates(index: Index) -> FloatArray:
        track_ids, *columns = index.fetch_columns("queries/spotify_api/estimates", feature=feature)
        estimates = np.full((2, len(index.array("track_ids"))), np.nan, np.float32)
        estimates[:, index.array("track_nos")[track_ids]] = columns
        return estimates

    return index.get_or_load((_get_estimates, feature), load_estimates)


def _get_moments(index: Index, feature: str) -> tuple[float, float]:
    """Return the mean and the standard deviation of `feature`, which some track must have."""

    def load_moments(index: Index) -> tuple[float, float]:
        values = get_feature_values(index, feature)
        return float(np.nanmean(values)), float(np.nanstd(values))

    return index.get_or_load((_get_moments, feature), load_moments)
