"""Parsing of the options in a prefix command."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.options import RecommendOptions

URI = "spotify:artist:" + "a" * 22


@pytest.mark.parametrize(
    ("text", "rest", "options"),
    [
        ("count:5 rainy sunday", "rainy sunday", {"count": "5"}),
        ("Count:5 rainy method: knn sunday", "rainy sunday", {"count": "5", "method": "knn"}),
        (
            "energy -valence -n 5 --method minmax",
            "energy -valence",
            {"count": "5", "method": "minmax"},
        ),
        (f"mood:chill -tempo {URI}", URI, {"mood": "chill -tempo"}),
        (
            "without:Taylor Swift genre:hip hop\nx",
            "x",
            {"without": "Taylor Swift", "genre": "hip hop"},
        ),
        ("without:“Taylor Swift” road trip", "road trip", {"without": "Taylor Swift"}),
        ("years:1990 - 1995, n:5, rock", ", rock", {"years": "1990 - 1995", "count": "5"}),
        ("without:AC/DC youtu.be/x", "youtu.be/x", {"without": "AC/DC"}),
        ("without:A without:B", "", {"without": "A, B"}),
        ("A - Discount:5; B - In the Mood: Live", "A - Discount:5; B - In the Mood: Live", {}),
    ],
)
def test_options_are_parsed_at_any_position(text, rest, options):
    actual_rest, actual_options = RecommendOptions.split_options(text)
    assert (actual_rest.split(), actual_options) == (rest.split(), options)


_PIECES = [
    "count:",
    "n:",
    "MOOD:",
    "wıthout:",
    "yearſ:",
    "--genre",
    "-n",
    '"',
    " ",
    "\n",
    ";",
    " - ",
    URI,
]


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=3)).map("".join))
def test_split_options_accepts_any_text(text):
    rest, options = RecommendOptions.split_options(text)
    assert options.keys() <= RecommendOptions.get_flags().keys()
    assert len(rest) <= len(text)
