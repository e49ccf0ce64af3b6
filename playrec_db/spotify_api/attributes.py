"""Converts Spotify's `min_`, `max_` and `target_` parameters to ranges and targets."""

from collections.abc import Mapping
from typing import NamedTuple

from playrec_db.constraints import FEATURE_SCALES, FeatureRange


class AttributeParameter(NamedTuple):
    # "min", "max" or "target".
    prefix: str
    feature: str
    # The number of the parameter's units in one unit of the feature.
    unit_factor: int
    # The bounds of a valid value, in the parameter's unit. None is open.
    minimum: float | None
    maximum: float | None


def _build_parameter(prefix: str, feature: str) -> AttributeParameter:
    scale, factor = FEATURE_SCALES[feature], 1000 if feature == "duration" else 1
    # Spotify does not bound the features that have a unit, so `max_tempo=999` is valid.
    minimum = None if scale.unit and prefix == "min" else factor * scale.minimum
    maximum = None if scale.unit and prefix == "max" else factor * scale.maximum
    return AttributeParameter(prefix, feature, factor, minimum, maximum)


ATTRIBUTE_PARAMETERS = {
    f"{prefix}_{feature}{'_ms' * (feature == 'duration')}": _build_parameter(prefix, feature)
    for feature in FEATURE_SCALES
    for prefix in ("min", "max", "target")
}


def parse_attributes(
    values: Mapping[str, float],
) -> tuple[tuple[FeatureRange, ...], dict[str, float]]:
    """Return the ranges and the targets in `values`, whose keys are ATTRIBUTE_PARAMETERS'."""
    by_prefix: dict[str, dict[str, float]] = {"min": {}, "max": {}, "target": {}}
    for name, value in values.items():
        prefix, feature, unit_factor, _, _ = ATTRIBUTE_PARAMETERS[name]
        scale = FEATURE_SCALES[feature]
        by_prefix[prefix][feature] = min(max(value / unit_factor, scale.minimum), scale.maximum)
    minimums, maximums, targets = by_prefix.values()
    ranges = tuple(
        FeatureRange(feature, minimums.get(feature), maximums.get(feature))
        for feature in minimums | maximums
    )
    return ranges, targets
