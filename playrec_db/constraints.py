"""The conditions that a request puts on its list, by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

from playrec_db.errors import PlayrecError

# The bounds of a range of years that is open at one end.
MIN_YEAR, MAX_YEAR = 0, 9999


class FeatureScale(NamedTuple):
    """The unit of a feature, and the bounds of its values."""

    minimum: float = 0
    maximum: float = 1
    unit: str = ""


FEATURE_SCALES = {
    "acousticness": FeatureScale(),
    "danceability": FeatureScale(),
    "duration": FeatureScale(0, 36_000, "seconds"),
    "energy": FeatureScale(),
    "instrumentalness": FeatureScale(),
    "key": FeatureScale(0, 11),
    "liveness": FeatureScale(),
    "loudness": FeatureScale(-60, 5, "dB"),
    "mode": FeatureScale(),
    "popularity": FeatureScale(0, 100),
    "speechiness": FeatureScale(),
    "tempo": FeatureScale(0, 300, "bpm"),
    "time_signature": FeatureScale(0, 11),
    "valence": FeatureScale(),
}


class FeatureRange(NamedTuple):
    """Inclusive bounds on an audio feature. None leaves that end open."""

    feature: str
    minimum: float | None = None
    maximum: float | None = None

    def __str__(self) -> str:
        if self.minimum is None:
            return f"{self.feature} up to {format_feature(self.feature, self.maximum or 0)}"
        if self.maximum is None:
            return f"{self.feature} at least {format_feature(self.feature, self.minimum)}"
        upper = format_feature(self.feature, self.maximum)
        if self.minimum == self.maximum:
            return f"{self.feature} {upper}"
        lower, *_ = format_feature(self.feature, self.minimum).split()
        return f"{self.feature} {lower} to {upper}"

    def validate(self) -> None:
        """Raise unless the feature exists, and its bounds are ordered and within its scale."""
        if self.feature not in FEATURE_SCALES:
            suggestions = get_close_matches(self.feature, FEATURE_SCALES, n=1)
            hint = f" Did you mean {suggestions[0]}?" if suggestions else ""
            raise PlayrecError(
                f"There is no feature '{self.feature[:40]}'.{hint} "
                f"Choose from {', '.join(FEATURE_SCALES)}."
            )
        bounds = [bound for bound in (self.minimum, self.maximum) if bound is not None]
        if not bounds:
            raise PlayrecError(f"The range of {self.feature} needs a minimum or a maximum.")
        scale = FEATURE_SCALES[self.feature]
        for bound in bounds:
            if not scale.minimum <= bound <= scale.maximum:
                limits = f"{scale.minimum:g} to {scale.maximum:,g} {scale.unit}".strip()
                raise PlayrecError(f"{self.feature} must be from {limits}, got {bound:g}.")
        if bounds[0] > bounds[-1]:
            raise PlayrecError(
                f"The range of {self.feature} is empty: its minimum, {bounds[0]:g}, "
                f"must not exceed its maximum, {bounds[-1]:g}."
            )


@dataclass(frozen=True)
class Constraints:
    """The conditions on a list, by name. The bot stores these fields as JSON."""

    per_artist: int = 2
    # From -1, familiar (popular songs, the seeds' artists), to 1, adventurous.
    adventure: float = 0.0
    # These artists are excluded wherever they are credited.
    exclude_artists: tuple[str, ...] = ()
    clean: bool = False
    genre: str | None = None
    years: tuple[int, int] | None = None
    # Mood words, such as ("chill", "-tempo").
    mood: tuple[str, ...] = ()
    features: tuple[FeatureRange, ...] = ()
    # Favour the songs that the catalog's latest sessions play most.
    trending: bool = False

    def __post_init__(self) -> None:
        if self.per_artist < 1:
            raise PlayrecError(f"per_artist must be at least 1, got {self.per_artist}.")
        if not -1 <= self.adventure <= 1:
            raise PlayrecError(f"adventure must be from -1 to 1, got {self.adventure:g}.")
        for feature_range in self.features:
            feature_range.validate()

    def describe(self) -> list[str]:
        """Return a label for each constraint that differs from its default."""
        is_set_by_label = {
            f"mood {' '.join(self.mood)}": self.mood,
            f"genre {self.genre}": self.genre,
            _format_years(*self.years or (0, 0)): self.years,
            **dict.fromkeys(map(str, self.features), True),
            "trending": self.trending,
            "clean": self.clean,
            f"without {', '.join(self.exclude_artists)}": self.exclude_artists,
            f"adventure {self.adventure:g}": self.adventure,
            f"{self.per_artist} per artist": self.per_artist != Constraints.per_artist,
        }
        return [label for label, is_set in is_set_by_label.items() if is_set]


def format_feature(feature: str, value: float) -> str:
    """Return `value` in the unit of `feature`, such as `170 bpm`, or `2:30` for a duration."""
    if feature == "duration":
        return "{}:{:02}".format(*divmod(round(value), 60))
    return f"{value:g} {FEATURE_SCALES[feature].unit}".strip()


def merge_ranges(
    ranges: Iterable[FeatureRange], drops_conflicts: bool = True
) -> tuple[FeatureRange, ...]:
    """Intersect the `ranges` of each feature.

    If `drops_conflicts`, a range that is disjoint from the earlier ones is ignored.
    """
    merged: dict[str, FeatureRange] = {}
    for later in ranges:
        pair = (merged.get(later.feature, later), later)
        minimum = max((one.minimum for one in pair if one.minimum is not None), default=None)
        maximum = min((one.maximum for one in pair if one.maximum is not None), default=None)
        if minimum is None or maximum is None or minimum <= maximum or not drops_conflicts:
            merged[later.feature] = FeatureRange(later.feature, minimum, maximum)
    return tuple(merged.values())


def _format_years(first_year: int, last_year: int) -> str:
    if last_year == MAX_YEAR:
        return f"since {first_year}"
    if first_year == MIN_YEAR:
        return f"up to {last_year}"
    return f"from {first_year}" + (f" to {last_year}" if last_year != first_year else "")
