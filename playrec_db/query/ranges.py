"""Parses ranges of audio features from text, such as `under 3 minutes` or `energy>0.8`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from playrec_db.constraints import FEATURE_SCALES, FeatureRange
from playrec_db.errors import PlayrecError

# A longer duration is taken for the length of the list, unless it follows a word such as "songs".
_MAX_SONG_SECONDS = 15 * 60
# A single value stands for this share of itself on either side...
_RELATIVE_TOLERANCES = {"tempo": 0.03, "duration": 0.1}
# ...or for this distance.
_TOLERANCES = {"loudness": 2, "popularity": 10, "key": 0, "mode": 0, "time_signature": 0}
_DEFAULT_TOLERANCE = 0.1

_FEATURE_ALIASES = {"bpm": "tempo", "length": "duration", "time signature": "time_signature"}
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SONGS = r"(?:songs?|tracks?|tunes?|ones)"
_FEATURE = "|".join([*FEATURE_SCALES, *_FEATURE_ALIASES])
_UNIT = r"(?:(?:bpm|beats per minute|db|minutes?|mins?|m|seconds?|secs?|s|percent)(?![a-z])|%)"
_VALUE = (
    r"(?:\d{1,2}:[0-5]\d|\d{1,2} ?m(?:in)? ?[0-5]\d(?:s|sec)?\b"
    r"|-?(?:\d{1,6}(?:\.\d{1,6})?|\.\d{1,6})"
    rf"|(?:{'|'.join(_NUMBER_WORDS)}|an?(?= min))\b)(?![.:,]?\d)"
    rf"(?: and a half)?(?:[ -]?{_UNIT})?(?: and a half)?"
)
_BELOW = (
    r"<=?|≤|under|below|sub|(?:less|shorter|slower|lower|quieter) th[ae]n|at most|up to"
    r"|max(?:imum)?"
)
_ABOVE = (
    r">=?|≥|over|above|(?:more|longer|faster|higher|greater|louder) th[ae]n|at least|minimum|min"
)
_RANGE = re.compile(
    rf"(?<![\w.:])(?P<negation>(?:no|not|nothing|none|without) (?:{_SONGS} )?)?"
    rf"(?:(?<!up[ -])(?<!mid[ -])(?P<feature>{_FEATURE})(?: (?:of|is))? ?[=:]? ?)?"
    rf"(?:(?:(?P<below>{_BELOW})|(?P<above>{_ABOVE}))(?: of)?[ -]??"
    r"|(?P<between>between) |(?:from|at|around|about|roughly|near) |[~@] ?)?"
    rf"(?P<first>{_VALUE})(?: ?(?:-|–|\.\.|to|(?(between)and|to)) ?(?P<second>{_VALUE}))?"
    rf"(?:(?:(?P<plus>\+)|[ -]?ish)(?: ?(?P<unit>{_UNIT}))?)?"
    rf"(?(feature)|(?: (?P<suffix_feature>{_FEATURE})(?! ?[<>=:]))?)(?: long)?"
    r"(?: (?:(?P<or_below>(?:or|and) (?:less|under|below|shorter|slower|lower)|max|tops)"
    r"|(?P<or_above>(?:or|and) (?:more|over|above|up|longer|faster|higher)|plus|minimum))"
    r"(?! ?\.?\d| th[ae]n))?(?!\w)",
    re.IGNORECASE | re.ASCII,
)
_ENDS_WITH_SONGS = re.compile(rf"\b{_SONGS}(?: that are| of)? $", re.IGNORECASE)
_STARTS_WITH_SONGS = re.compile(rf" (?:\w+ )??(?:{_SONGS}|each)\b", re.IGNORECASE)
_NOT_A_SONG_LENGTH = re.compile(
    r" ?(?:of|[ap]m|pace|miles?|km|per mile|total|ago)\b|/", re.IGNORECASE
)
_OPTION = re.compile(r"\s*(\w+)\s*(<=?|>=?|=)(.*)", re.DOTALL)


class RangeMatch(NamedTuple):
    """The range at `text[start:end]`, which is not yet validated."""

    start: int
    end: int
    feature_range: FeatureRange


def find_ranges(text: str) -> Iterator[RangeMatch]:
    """Yield the ranges in `text`, in order. A number without a feature or a unit is skipped."""
    for match in _RANGE.finditer(text):
        feature = _infer_feature(match)
        if feature is None:
            continue
        feature_range = _build_range(feature, match)
        if feature != "duration" or match["feature"] or _is_song_length(match, feature_range):
            is_negated = match["negation"] and None not in feature_range
            yield RangeMatch(
                match.end("negation") if is_negated else match.start(), match.end(), feature_range
            )


def parse_range(text: str) -> FeatureRange:
    """Parse `text`, which is one range, such as `tempo=165-175` or `energy>0.8`."""
    if option := _OPTION.fullmatch(text):
        name = option[1].lower()
        FeatureRange(_FEATURE_ALIASES.get(name, name), 0).validate()
    match [*find_ranges(text.strip())]:
        case [(0, end, feature_range)] if end == len(text.strip()):
            feature_range.validate()
            return feature_range
    raise PlayrecError(
        f"A range must be like tempo=165-175, energy>0.8 or duration<3:00, got “{text[:40]}”."
    )


def _join_values(match: re.Match[str]) -> str:
    return " ".join(filter(None, match.group("first", "second", "unit"))).lower()


def _infer_feature(match: re.Match[str]) -> str | None:
    """Return the feature that `match` names, or else the one that its unit implies."""
    values = _join_values(match)
    if name := (match["feature"] or match["suffix_feature"] or "").lower():
        feature = _FEATURE_ALIASES.get(name, name)
        # In "high energy 80s" and "2010 energy", the number is no value of the feature.
        is_explicit = re.search(r"[<>=≤≥%]|\.\d|percent", match[0]) or (
            match["feature"] and any(match.group("below", "above", "between"))
        )
        has_unit = FEATURE_SCALES[feature].unit or feature == "popularity"
        is_decade = feature != "duration" and re.search(r"\ds\b", values)
        is_count = not re.search(r"\d", values) or (match["suffix_feature"] and not has_unit)
        if not is_decade and (is_explicit or (has_unit and not is_count)):
            return feature
    has_digit = re.search(r"\d", values)
    if has_digit and ("bpm" in values or "beats" in values):
        return "tempo"
    if has_digit and "db" in values:
        return "loudness"
    return "duration" if re.search(r":|min|sec|\dm", values) else None


def _build_range(feature: str, match: re.Match[str]) -> FeatureRange:
    values = [
        _parse_value(feature, text.lower(), _join_values(match))
        for text in match.group("first", "second")
        if text
    ]
    if len(values) == 2:
        # In prose, the bounds may come in either order.
        return FeatureRange(feature, *(values if "=" in match[0] else sorted(values)))
    [value] = values
    is_maximum = bool(match["below"] or match["or_below"])
    if is_maximum or any(match.group("above", "or_above", "plus")):
        if is_maximum != bool(match["negation"]):
            return FeatureRange(feature, None, value)
        return FeatureRange(feature, value, None)
    scale, tolerance = FEATURE_SCALES[feature], _TOLERANCES.get(feature, _DEFAULT_TOLERANCE)
    if not scale.minimum <= value <= scale.maximum:
        return FeatureRange(feature, value, value)
    if feature in _RELATIVE_TOLERANCES:
        tolerance = round(_RELATIVE_TOLERANCES[feature] * value)
    return FeatureRange(
        feature,
        max(round(value - tolerance, 6), scale.minimum),
        min(round(value + tolerance, 6), scale.maximum),
    )


def _parse_value(feature: str, text: str, all_values: str) -> float:
    """Return `text` in the unit of `feature`. Without a unit, it takes that of `all_values`."""
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", text)]
    if not numbers:
        word = re.split(r"[ -]", text)[0]
        numbers = [_NUMBER_WORDS.index(word) + 1 if word in _NUMBER_WORDS else 1]
    value = numbers[0] + 0.5 * ("half" in text)
    if feature == "duration":
        if len(numbers) == 2:
            return 60 * value + numbers[1]
        unit_text = text if re.search(r"[\d -][ms]", text) else all_values
        return 60 * value if re.search(r"[\d -]m|:", unit_text) else value
    is_percentage = re.search("%|percent", all_values) or (1 < value <= 100 and feature != "mode")
    if FEATURE_SCALES[feature].maximum == 1 and is_percentage:
        return round(value / 100, 8)
    return value


def _is_song_length(match: re.Match[str], duration: FeatureRange) -> bool:
    """Return whether `duration`, found at `match`, is of each song rather than of the list."""
    before, after = (
        match.string[max(match.start() - 20, 0) : match.start()],
        match.string[match.end() :][:40],
    )
    if _NOT_A_SONG_LENGTH.match(after):
        return False
    is_bound = None in duration or match["between"]
    is_short = max(duration.minimum or 0, duration.maximum or 0) <= _MAX_SONG_SECONDS
    if _ENDS_WITH_SONGS.search(before):
        return bool(is_bound or is_short)
    return is_short and bool(is_bound or _STARTS_WITH_SONGS.match(after))
