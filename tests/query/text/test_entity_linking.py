"""One resolver stands behind recommend, the SQL macros, search, similar and exclusions."""

import contextlib
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playrec_db import PlayrecError
from playrec_db.catalog import parse_request
from playrec_db.errors import NotUnderstoodError
from playrec_db.query import search
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.types import RequestKind


def list_ids(answer):
    return [track.track_id for track in answer.tracks]


def list_sql_ids(catalog, macro, argument):
    return catalog.sql(f"select track_id from {macro}(?)", [argument])["track_id"].to_pylist()


@pytest.mark.parametrize(
    "lines",
    [
        ["bohemian rhapsody"],
        ["africa - toto", "Jolene by Dolly Parton"],
        ["Metalica - Enter Sandman (Official Video)"],
        ["tupac"],
        ["drake, sza"],
        ["Earth, Wind & Fire"],
        ["Adele - Hello, Goodbye"],
        ["songs like happy"],
        ["jazz"],
        ["rainy sunday"],
    ],
)
def test_sql_gives_the_list_that_python_does(catalog, lines):
    assert list_sql_ids(catalog, "recommend", lines) == list_ids(
        catalog.recommend(lines, method="item-knn")
    )


@pytest.mark.parametrize("line", ["africa but no journey", "not rap"])
def test_sql_takes_no_seed_from_a_negation(catalog, line):
    query = (
        "from internal.resolve_text_seeds([?], null) where coalesce(artist_no, word_no) is not null"
    )
    assert len(catalog.sql(query, [line])) == 0
    assert len(catalog.sql(query, [line.split()[-1]])) == 1


def test_similar_takes_a_title_for_the_song_even_where_it_is_a_theme(catalog):
    expected = list_ids(catalog.similar("Pharrell Williams - Happy"))
    assert list_ids(catalog.similar("happy")) == expected
    assert list_sql_ids(catalog, "similar_tracks", "happy") == expected


def test_a_long_list_of_artists_is_read_to_its_end(catalog):
    names = catalog.sql("select name from artists order by artist_id limit 30")["name"].to_pylist()
    answer = catalog.recommend(", ".join(names), method="knn")
    assert (answer.seeds.by_artist, answer.unmatched) == (30, ())


def test_a_file_stays_on_the_strict_match(catalog):
    misspelt = TrackRef(title="Enter Sandmann", artists=("Metallica",))
    assert catalog.recommend(Playlist((misspelt,))).seeds.by_artist == 1
    assert catalog.recommend(str(misspelt)).seeds.by_name == 1


def test_a_title_stays_a_title(catalog):
    with pytest.raises(NotUnderstoodError):
        catalog.recommend(title="wonderwall")


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("bohemian rapsody", "Queen - Bohemian Rhapsody"),
        ("hurt by johnny cash", "Johnny Cash - Hurt"),
        ("one", "Metallica - One"),
        ("smells like te", "Nirvana - Smells Like Teen Spirit"),
        ("acdc", "AC/DC - "),
        ("metalica", "Metallica - "),
        ("queen bohemian rapsody", "Queen - Bohemian Rhapsody"),
    ],
)
def test_search_finds_what_is_named_and_what_is_begun(catalog, text, first):
    actual = catalog.search(text)
    assert str(actual.tracks[0]).startswith(first)
    assert list_sql_ids(catalog, "search_tracks", text) == list_ids(actual)


@pytest.mark.parametrize(
    ("text", "is_fuzzy"),
    [
        ("smells like te", False),
        ("hurt by johnny cash", False),
        ("bohemian rapsody", False),
        ("metalica", False),
        ("queen bohemian rapsody", True),
    ],
)
def test_search_is_fuzzy_only_without_a_prefix_or_typo_match(catalog, monkeypatch, text, is_fuzzy):
    rank_entities = Mock(wraps=search.rank_entities)
    monkeypatch.setattr(search, "rank_entities", rank_entities)
    assert catalog.search(text).tracks
    assert rank_entities.called == is_fuzzy


@pytest.mark.parametrize(
    ("text", "artists"),
    [
        ("queen", ["Queen"]),
        ("radiohed", ["Radiohead"]),
        ("tyler, the creator, acdc", ["Tyler, The Creator", "AC/DC"]),
        ("Beatles, The", ["The Beatles"]),
    ],
)
def test_artists_are_found_as_they_are_typed(catalog, text, artists):
    assert catalog.find_artists(text) == artists


def test_an_exclusion_is_resolved_or_refused(catalog):
    answer = catalog.recommend("Snoop Dogg - Gin and Juice", exclude="tupac", n=30)
    assert "without 2Pac" in answer.understood
    assert "2Pac" not in {track.artist for track in answer.tracks}
    with pytest.raises(PlayrecError, match="Did you mean Metallica"):
        catalog.recommend("rock", exclude="metalika")


def test_completion_of_artists(catalog):
    assert catalog.search_artists("tupac")[0] == "2Pac"
    assert catalog.search_artists("flee") == ["Fleetwood Mac", "Fleet Foxes"]


def test_a_song_that_the_catalog_lacks_is_liked_as_it_was_given(catalog):
    assert str(catalog.find_song("Adele - Yellow")) == "Adele - Yellow"
    assert str(catalog.find_song("yellow")) == "Coldplay - Yellow"


@pytest.mark.parametrize("text", ["creep", "happy", "shout", "queen; creep", "creep but faster"])
def test_a_close_call_offers_readings_that_can_be_asked(catalog, text):
    answer = catalog.recommend(text, method="knn")
    others = [catalog.recommend(other, method="knn") for other in answer.alternatives]
    assert others
    assert len({answer.understood, *(other.understood for other in others)}) == len(others) + 1
    assert not any(other.unmatched for other in others)


def test_a_clear_case_offers_none(catalog):
    assert catalog.recommend("bohemian rhapsody").alternatives == ()


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [("Fontaines - Wonderwall", "Oasis - Wonderwall"), ("metalika", "Metallica")],
)
def test_what_is_not_understood_gets_suggestions(catalog, text, suggestion):
    with pytest.raises(NotUnderstoodError) as error:
        catalog.recommend(text)
    assert suggestion in error.value.alternatives
    assert suggestion in str(error.value)


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from(["queen", "-", ",", "by", "like", "no", "hello", "the", "(", "\\", "%"])
        | st.text(max_size=5),
        max_size=8,
    ).map(" ".join)
)
def test_any_text_gets_a_reading_or_a_sentence(catalog, text):
    for kind in (RequestKind.RECOMMEND, RequestKind.SIMILAR):
        with contextlib.suppress(PlayrecError):
            assert catalog.answer(parse_request(kind, text, method="knn")).understood
