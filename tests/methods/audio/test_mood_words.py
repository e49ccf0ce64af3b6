import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playrec_db.errors import PlayrecError
from playrec_db.query.moods import MOOD_WORDS, NAMED_MOODS, Mood, parse_mood

signed_words = st.lists(
    st.tuples(st.sampled_from(["", "-"]), st.sampled_from([*MOOD_WORDS])).map("".join), max_size=4
)


@pytest.mark.parametrize(
    "words",
    [
        ["danceability", "-acousticness"],
        ["Danceability, -ACOUSTICNESS"],
        ["+dancability", "−acousticnes"],
        ["dance", "–acoustic", "dance"],
    ],
)
def test_parsing_tolerates_case_signs_and_typos(words):
    assert parse_mood(words) == Mood(("danceability",), ("acousticness",))


def test_two_word_feature_is_parsed():
    assert parse_mood(["-time", "signature"]) == Mood((), ("time_signature",))


def test_a_feature_overrides_a_named_mood():
    mood = parse_mood(["-tempo", "workout"])
    assert "tempo" in mood.lowered
    assert set(mood.raised) == set(NAMED_MOODS["workout"].raised) - {"tempo"}


def test_conflicting_features_of_named_moods_are_dropped():
    assert "energy" not in str(parse_mood(["party", "chill"]))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name a mood"),
        (["valance"], "Did you mean valence?"),
        (["unhappy"], "not a feature or a mood"),
        (["speechless"], "not a feature or a mood"),
        (["pop"], "not a feature or a mood"),
        (["energy", "tempo", "-energy"], "both raises and lowers"),
        (["sad", "-sad"], "both raises and lowers"),
    ],
)
def test_invalid_mood_is_rejected(words, message):
    with pytest.raises(PlayrecError, match=message):
        parse_mood(words)


@given(st.lists(st.text(max_size=12), max_size=3) | signed_words)
def test_any_text_is_rejected_or_round_trips(words):
    try:
        mood = parse_mood(words)
    except PlayrecError:
        return
    assert set(mood.raised).isdisjoint(mood.lowered)
    assert parse_mood([str(mood)]) == mood


@settings(max_examples=40)
@given(words=signed_words)
def test_sql_and_python_parse_moods_identically(demo, words):
    def parse_in_sql():
        sql = "select list_sort(high), list_sort(low) from internal.parse_mood(?, null)"
        return demo.index.cursor().execute(sql, [words]).fetchone()

    try:
        mood = parse_mood(words)
    except PlayrecError:
        with pytest.raises(duckdb.InvalidInputException):
            parse_in_sql()
    else:
        assert parse_in_sql() == (sorted(mood.raised), sorted(mood.lowered))
