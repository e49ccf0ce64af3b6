"""Tokens and intents, which need no catalog."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playrec_db.query.moods import parse_mood
from playrec_db.query.text import vocabulary
from playrec_db.query.text.intent import parse_intent
from playrec_db.query.text.intent_constraints import HeadCoverage, build_constraints
from playrec_db.query.text.tokens import Role, Token, normalize_text, tokenize
from playrec_db.types import Constraints

FULL_COVERAGE = HeadCoverage(1000, has_audio=True, has_years=True, has_genres=True)
NO_COVERAGE = HeadCoverage(1000, has_audio=False, has_years=False, has_genres=False)
WORDS = "no but like and or for by - , . 20 songs 90s sad rock too play x an hour of the half"
PHRASES = st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=40).map(" ".join)


def parse_text(text):
    """Parse `text`, in which X and Y are names."""
    masks = [Token(Role.MENTION, name[0], *name.span()) for name in re.finditer("[XY]", text)]
    return parse_intent(tokenize(text, masks))


@pytest.mark.parametrize(
    ("text", "years"),
    [
        ("90s", (1990, 1999)),
        ("the '80s", (1980, 1989)),
        ("2010s", (2010, 2019)),
        ("00's pop", (2000, 2009)),
        ("late seventies", (1975, 1979)),
        ("mid-90s", (1993, 1997)),
        ("hits from 1994", (1994, 1994)),
        ("1990-1995", (1990, 1995)),
        ("between 2003 and 1998", (1998, 2003)),
        ("70s and 80s", (1970, 1989)),
        ("before 1980", (0, 1979)),
        ("since the 90s", (1990, 9999)),
        ("nothing before 2000", (2000, 9999)),
        ("songs for my 30s", None),
    ],
)
def test_years_are_read(text, years):
    assert build_constraints(parse_text(text), FULL_COVERAGE).years == years


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("20 songs", 20),
        ("give me 15", 15),
        ("jazz, twenty five tracks", 25),
        ("a few sad songs", 5),
        ("90 minutes of jazz", 26),
        ("half an hour of jazz", 9),
        ("3 am drive", None),
        ("a 2 hour drive", None),
        ("songs for a 5 k", None),
        ("1985", None),
        ("i like the first two songs", None),
        ("music for 2 people", None),
    ],
)
def test_counts_are_told_from_other_numbers(text, count):
    assert parse_text(text).track_count == count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("clean rock", Constraints(clean=True)),
        ("rap without swearing", Constraints(clean=True)),
        ("not too slow", Constraints(mood=("tempo", "energy"))),
        ("these are too slow", Constraints(mood=("tempo", "energy"))),
        ("less sad", Constraints(mood=("valence",))),
        ("calm but fast", Constraints(mood=("acousticness", "tempo"))),
        ("songs to clean the house to", Constraints()),
        ("lifting heavy weights", Constraints()),
        ("explicit is fine", Constraints()),
    ],
)
def test_only_clean_applies_without_coverage(text, expected):
    assert build_constraints(parse_text(text), FULL_COVERAGE) == expected
    assert build_constraints(parse_text(text), NO_COVERAGE) == Constraints(clean=expected.clean)


@pytest.mark.parametrize(
    ("text", "included", "excluded"),
    [
        ("No X", "", "X"),
        ("No, X", "X", ""),
        ("no I want X", "X", ""),
        ("not a big X fan, but I love Y", "Y", "X"),
        ("I don't really want to hear X or Y", "", "XY"),
        ("I don't like X. Play Y", "Y", "X"),
        ("less X and more Y", "Y", "X"),
        ("Y instead of X", "Y", "X"),
        ("Y -X", "Y", "X"),
        ("not sure, maybe X", "X", ""),
        ("I can't get enough of X", "X", ""),
    ],
)
def test_negation_scope(text, included, excluded):
    intent = parse_text(text)
    assert "".join(token.text for token in intent.included.mentions) == included
    assert "".join(token.text for token in intent.excluded.mentions) == excluded


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("songs by X", True),
        ("I'd like some X songs", True),
        ("something from X", True),
        ("a playlist of X", True),
        ("X's greatest hits", True),
        ("X", False),
        ("songs like X", False),
        ("similar to songs by X", False),
        ("Y but no songs by X", False),
    ],
)
def test_request_for_own_songs(text, expected):
    assert parse_text(text).requests_own_songs == expected


@pytest.mark.parametrize(
    ("text", "genres"),
    [
        ("Southern Rock", ["southernrock"]),
        ("uk drill/grime", ["ukdrill", "grime"]),
        ("drum & bass", ["drumandbass"]),
        ("cleaning the house", []),
    ],
)
def test_longest_genre_matches(text, genres):
    assert parse_text(text).included.genres == genres


def test_every_mood_term_parses():
    assert all(parse_mood(term.words) for term in vocabulary.MOOD_TERMS.values())


@given(PHRASES)
def test_any_text_gives_ordered_tokens_and_valid_mood(text):
    tokens = tokenize(normalize_text(text))
    offsets = [offset for token in tokens for offset in (token.start, token.end)]
    assert offsets == sorted(offsets)
    mood = build_constraints(parse_intent(tokens), FULL_COVERAGE).mood
    assert not mood or parse_mood(mood)


@given(
    st.sampled_from(["", "hey can you play some", "Great picks, thanks! I'd love", "he's into"]),
    st.sampled_from(["", "please", "songs thanks", ". That was perfect"]),
    st.sampled_from(["sad 90s rock", "jazz but no rap", "clean pop"]),
)
def test_chat_words_change_no_intent(prefix, suffix, text):
    plain, padded = parse_text(text), parse_text(f"{prefix} {text} {suffix}")
    assert build_constraints(padded, FULL_COVERAGE) == build_constraints(plain, FULL_COVERAGE)
    assert (padded.included.topics, padded.excluded.genres) == ([], plain.excluded.genres)
