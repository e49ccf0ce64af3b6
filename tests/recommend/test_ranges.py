"""Ranges, years and `trending` hold in the lists of every interface."""

import json
import random
from dataclasses import replace
from datetime import date, timedelta

import duckdb
import pytest

import playrec_db
from playrec_db import PlayrecError
from playrec_db.arguments import build_request
from playrec_db.constraints import MAX_YEAR, Constraints, FeatureRange
from playrec_db.query.text.conditions import find_conditions
from playrec_db.storage.index import Index
from playrec_db.types import RequestKind

TEMPOS = {f"Tune {number}": 60 + number for number in range(120)}
SEED = "Artist 0 - Tune 0"


@pytest.fixture(scope="module")
def dated_path(tmp_path_factory):
    """A playlist a day until 2021. Two songs without a year: one always played, one only lately."""
    directory, generator = tmp_path_factory.mktemp("dated"), random.Random(0)
    rows = ["playlist_id,modified_at,artist,title,tempo,duration_ms,year"]
    for number in range(700):
        day = date(2021, 12, 31) - timedelta(days=2 * number)
        songs = [
            f"Artist {tune % 40},Tune {tune},{60 + tune},{(100 + tune) * 1000},{2010 + tune % 10}"
            for tune in generator.sample(range(120), 8)
        ]
        songs += ["Debutant,Fresh,,,"] * (number < 80) + ["Veteran,Brand New Day,,,"] * (
            number % 5 == 0
        )
        rows += [f"{number},{day},{song}" for song in songs]
    (directory / "songs.csv").write_text("\n".join(rows), encoding="utf-8")
    path = directory / "catalog.duckdb"
    playrec_db.load(path, directory / "songs.csv")
    playrec_db.train(path, {"als_factors": 8}, quick=True)
    return path


@pytest.fixture(scope="module")
def catalog(dated_path):
    with playrec_db.open(dated_path) as catalog:
        yield catalog


@pytest.fixture(scope="module")
def index(dated_path):
    with duckdb.connect(dated_path, read_only=True) as connection:
        yield Index(connection)


def assert_tempos_in_range(titles):
    assert len(titles) == 10
    assert all(160 <= TEMPOS[title] <= 175 for title in titles)


@pytest.mark.parametrize("seeds", [[SEED], []])
def test_range_holds_in_python(catalog, seeds):
    answer = catalog.recommend(seeds, features={"tempo": (160, 175)})
    assert_tempos_in_range([track.title for track in answer.tracks])
    assert "tempo 160 to 175 bpm" in answer.understood
    assert all(f"tempo {TEMPOS[track.title]} bpm" in track.reason for track in answer.tracks)


def test_range_holds_on_command_line(playrec, dated_path):
    options = ["--feature", "tempo>160", "--feature", "duration<3:35", "--format", "json"]
    tracks = json.loads(playrec("recommend", SEED, *options, db=dated_path).out)["tracks"]
    assert_tempos_in_range([track["title"] for track in tracks])


@pytest.mark.parametrize("call", ["recommend([1]", "recommend_each('seeds'", "mood('-tempo'"])
def test_range_holds_in_sql(catalog, call):
    titles = catalog.sql(
        "with seeds as (select 1 as request_id, 1 as track_id) "
        f"select title from {call}, features := {{'tempo': [160, null], 'duration': [0, 215]}})"
    )
    assert_tempos_in_range(titles["title"].to_pylist())


@pytest.mark.parametrize(
    ("features", "message"),
    [("{'temp': [1, 2]}", "no feature"), ("{'tempo': [2, 1]}", "is empty"), ("3", "must be like")],
)
def test_invalid_range_is_an_error_in_sql(catalog, features, message):
    with pytest.raises(PlayrecError, match=message):
        catalog.sql(f"from recommend([1], features := {features})")


def test_range_of_missing_feature_is_an_error(catalog):
    with pytest.raises(PlayrecError, match="any song's energy"):
        catalog.recommend(SEED, features="energy>0.5")


def test_year_is_estimated_only_for_a_song_that_appears_late(catalog):
    [track] = catalog.recommend([], years="2020-").tracks
    assert track.title == "Fresh"
    assert track.reason.endswith("first seen in 2021")
    assert "Veteran" not in {track.artist for track in catalog.recommend([], years="1900-", n=200)}


def test_trending_ranks_recent_song_first_and_names_period(catalog):
    request = build_request(RequestKind.RECOMMEND, [], {})
    answer = catalog.answer(replace(request, constraints=Constraints(trending=True)))
    assert answer.tracks[0].title == "Fresh"
    assert any("to 2021-12-31" in note for note in answer.notes)


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("short punk songs", "short", Constraints(features=(FeatureRange("duration", None, 180),))),
        ("new hip hop", "new", Constraints(years=(2020, MAX_YEAR))),
        ("like drake but newer", "newer", Constraints(years=(2016, MAX_YEAR))),
        ("the best of 2015", "best of 2015", Constraints(years=(2015, 2015))),
        ("rap that is hot right now", "hot right now", Constraints(trending=True)),
    ],
)
def test_find_conditions(index, text, words, expected):
    [condition] = find_conditions(index, text)
    assert text[condition.start : condition.end] == words
    assert (condition.constraints, condition.note) == (expected, None)


@pytest.mark.parametrize(
    "text", ["New Order", "new wave", "my new car", "brand new day", "Older by Someone", '"new"']
)
def test_names_are_not_conditions(index, text):
    assert find_conditions(index, text) == []


def test_note_names_a_condition_that_is_changed_or_not_applied(index):
    this_year, energy = find_conditions(index, "this year, energy>0.5")
    assert this_year.constraints.years == (2021, 2021)
    assert "end in 2021" in this_year.note
    assert energy.constraints == Constraints()
    assert "“energy>0.5” was not applied" in energy.note
