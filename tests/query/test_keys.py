import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playrec_db.errors import PlayrecError
from playrec_db.query.parse import parse_track_count, parse_years
from playrec_db.sources.references import TrackRef
from playrec_db.storage.sql import install


@pytest.fixture(scope="module")
def call_macro():
    with duckdb.connect() as connection:
        install(connection, "macros/names", "macros/index")
        yield lambda macro, text: connection.execute(
            f"select internal.{macro}(?)", [text]
        ).fetchone()[0]


@pytest.mark.parametrize(
    ("title", "key"),
    [
        ("Hey Jude - Remastered 2015", "hey jude"),
        ("Hey Jude - Remastered 2009 - 2021 Remaster", "hey jude"),
        ("Don’t Stop (2004 Digital Remaster)", "dont stop"),
        ("Lose Control (feat. Ciara & Fat Man Scoop)", "lose control"),
        ("Stay [with Justin Bieber]", "stay"),
        ("Low feat. T-Pain - Single Version", "low"),
        ('Let It Go - From "Frozen"/Soundtrack Version', "let it go"),
        ("Déjà Vu", "deja vu"),
        ("Creep - Live", "creep live"),
        ("Song - Clean Bandit Remix", "song clean bandit remix"),
        ("Symphony No. 5 - II. Andante", "symphony no 5 ii andante"),
        ("Clean", "clean"),
        ("With or Without You", "with or without you"),
        ("???", "???"),
    ],
)
def test_title_key_strips_only_credits_and_reissue_notes(call_macro, title, key):
    assert call_macro("title_key", title) == key


@pytest.mark.parametrize(
    ("item", "other"),
    [("ガラス", "カラス"), ("мой", "мои"), ("봄날", "봄"), ("कल", "काल"), ("?", "!")],
)
def test_title_keys_differ_across_scripts(call_macro, item, other):
    assert call_macro("title_key", item) != call_macro("title_key", other)


@given(
    st.text(st.characters(categories=["Lu", "Ll", "Lo", "Nd"]), min_size=1, max_size=12),
    st.sampled_from([" - 2021 Remaster", " (Remastered)", " (feat. Nas)", " - Radio Edit"]),
)
def test_reissue_has_title_key_of_original(call_macro, title, note):
    assert call_macro("title_key", title + note) == call_macro("title_key", title)


@pytest.mark.parametrize("title", ["Road Trip!", "roadtrip", "R O A D T R I P", "road trips"])
def test_title_spellings_share_a_word(call_macro, title):
    assert "roadtrip" in call_macro("title_words", title)


def test_emoji_is_a_title_word(call_macro):
    assert call_macro("title_words", "🔥🔥") == ["🔥"]


@pytest.mark.parametrize(
    ("text", "ref"),
    [
        ("Toto - Africa - Live", TrackRef(title="Africa - Live", artists=("Toto",))),
        ("JAY-Z – 99 Problems", TrackRef(title="99 Problems", artists=("JAY-Z",))),
        ("Africa", TrackRef(title="Africa")),
        (
            f"https://open.spotify.com/intl-de/track/{'a' * 22}?si=1",
            TrackRef(f"spotify:track:{'a' * 22}"),
        ),
    ],
)
def test_track_reference_is_parsed(text, ref):
    assert TrackRef.parse(text) == ref


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("1999", (1999, 1999)),
        ("1995-1990", (1990, 1995)),
        ("80s", (1980, 1989)),
        ("10s", (2010, 2019)),
        ("1920's", (1920, 1929)),
        ("2010-", (2010, 9999)),
        ("-1980", (0, 1980)),
    ],
)
def test_years_are_parsed(text, span):
    assert parse_years(text) == span


@pytest.mark.parametrize("text", ["", "-", "99", "soon"])
def test_invalid_years_raise(text):
    with pytest.raises(PlayrecError, match="1990-1995"):
        parse_years(text)


@given(st.integers(1, 500), st.integers(1, 200))
def test_percentage_length_rounds_up(seeds, percent):
    assert 0 <= 100 * parse_track_count(f"{percent}%", seeds) - seeds * percent < 100
