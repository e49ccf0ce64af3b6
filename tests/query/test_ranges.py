"""Parsing, validating and merging ranges of features."""

import random

import pytest

from playrec_db import PlayrecError
from playrec_db.arguments import convert_features
from playrec_db.constraints import FEATURE_SCALES, Constraints, FeatureRange, merge_ranges
from playrec_db.query.ranges import find_ranges, parse_range


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("under 3 minutes", ("duration", None, 180)),
        ("longer than 6 min", ("duration", 360, None)),
        ("less than 2:30", ("duration", None, 150)),
        ("under two and a half minutes", ("duration", None, 150)),
        ("nothing over five minutes", ("duration", None, 300)),
        ("between 90 seconds and 2 minutes", ("duration", 90, 120)),
        ("2 minutes or less", ("duration", None, 120)),
        ("duration<200", ("duration", None, 200)),
        ("between 120 and 130 bpm", ("tempo", 120, 130)),
        ("170 BPM", ("tempo", 165, 175)),
        ("160+ bpm", ("tempo", 160, None)),
        ("tempo=165-175", ("tempo", 165, 175)),
        ("energy>0.8", ("energy", 0.8, None)),
        ("valence below .3", ("valence", None, 0.3)),
        ("danceability 80%", ("danceability", 0.7, 0.9)),
        ("loudness=-10..-5", ("loudness", -10, -5)),
        ("mode=0", ("mode", 0, 0)),
    ],
)
def test_parse_range(text, expected):
    assert parse_range(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "an hour of jazz",
        "a 30 minute run",
        "10 minutes of jazz",
        "keep it under 45 minutes",
        "20 songs",
        "high energy 80s",
        "up tempo 2010 pop",
        "4 minutes madonna",
        "under 7:30 pace",
        "blink-182",
    ],
)
def test_other_numbers_are_not_ranges(text):
    assert not [*find_ranges(text)]


def test_formatted_ranges_are_found_within_text():
    generator = random.Random(0)
    for _ in range(300):
        feature, scale = generator.choice([*FEATURE_SCALES.items()])
        low, high = sorted(round(generator.uniform(*scale[:2]), 2) for _ in range(2))
        phrase, expected = generator.choice(
            [
                (f"{feature}>{low}", (low, None)),
                (f"{feature} at most {high}", (None, high)),
                (f"{feature} between {low} and {high}", (low, high)),
            ]
        )
        assert [*find_ranges(f"rock {phrase}, thanks")] == [
            (5, 5 + len(phrase), (feature, *expected))
        ]


def test_random_text_gives_ordered_disjoint_spans():
    generator = random.Random(0)
    tokens = "under no 3 2:30 .5 - -- . bpm min a two and half energy > % to songs ٣ İ ſ 1e9 +"
    for _ in range(3000):
        words = generator.choices(tokens.split(), k=generator.randint(1, 7))
        text = generator.choice(["", " "]).join(words)
        offsets = [offset for start, end, _ in find_ranges(text) for offset in (start, end)]
        assert offsets == sorted(offsets)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ({"temp": (1, 2)}, "Did you mean tempo"),
        ("enrgy>0.5", "Did you mean energy"),
        ({"tempo": (175, 165)}, "is empty"),
        ("tempo=175-165", "is empty"),
        (["tempo>170", "tempo<100"], "is empty"),
        ({"tempo": (None, None)}, "needs a minimum or a maximum"),
        ({"tempo": 170}, r"must be \(minimum, maximum\)"),
        ({"energy": (80, None)}, "from 0 to 1, got 80"),
        ({"energy": (float("nan"), None)}, "got nan"),
        ({"duration": (None, 180_000)}, "seconds"),
        ("fast", "must be like tempo=165-175"),
    ],
)
def test_invalid_range_is_an_error(features, message):
    with pytest.raises(PlayrecError, match=message):
        Constraints(features=convert_features(features))


def test_merge_intersects_ranges_and_drops_a_later_conflict():
    bounds = [(120, None), (None, 140), (60, 70)]
    assert merge_ranges(FeatureRange("tempo", *pair) for pair in bounds) == (("tempo", 120, 140),)
