import json
from collections import Counter
from statistics import mean

import duckdb
import pytest

from playrec_db import Catalog
from playrec_db.loading import load
from playrec_db.query.moods import FEATURES, NAMED_MOODS
from playrec_db.training.pipeline import train


@pytest.fixture(scope="module")
def scaled_features(demo):
    """Each demo song's scaled features, by artist and title."""
    rows = demo.index.cursor().execute(
        "select artist, title, scaled_audio "
        "from serving.tracks join serving.scaled_audio using (track_no)"
    )
    return {(artist, title): values for artist, title, values in rows.fetchall()}


@pytest.fixture
def run_mood(playrec, demo_catalog):
    def run(*words):
        outcome = playrec("mood", "--format", "json", *words, db=demo_catalog)
        assert outcome.code == 0, outcome.err
        return [(track["artist"], track["title"]) for track in json.loads(outcome.out)["tracks"]]

    return run


@pytest.fixture(scope="module")
def small_catalog(build_catalog):
    features = {
        "A - Loud": {"energy": 0.9, "tempo": 90, "loudness": -3},
        "B - Fast": {"energy": 0.7, "tempo": 210, "loudness": -15},
        "C - Soft": {"energy": 0.1, "tempo": 130, "loudness": -45},
        "D - Untimed": {"energy": 1.0},
    }
    return build_catalog({"all": [*features, "E - Unheard"]}, features)


@pytest.mark.parametrize("feature", FEATURES)
def test_each_feature_can_be_raised_and_lowered_next_to_the_n_option(
    run_mood, scaled_features, feature
):
    high, low = run_mood(feature, "-n", "7"), run_mood("-n7", f"-{feature}")
    assert len(high) == len(low) == 7
    overall_mean = mean(values[feature] for values in scaled_features.values())
    assert mean(scaled_features[song][feature] for song in high) >= overall_mean
    assert mean(scaled_features[song][feature] for song in low) <= overall_mean
    assert high != low or len({values[feature] for values in scaled_features.values()}) == 1


@pytest.mark.parametrize("name", NAMED_MOODS)
def test_named_mood_returns_varied_matching_songs(demo, scaled_features, name):
    def compute_fit(song):
        values, mood = scaled_features[song], NAMED_MOODS[name]
        return mean([*map(values.get, mood.raised), *(1 - values[low] for low in mood.lowered)])

    tracks = [(track.artist, track.title) for track in demo.mood(name.upper(), n=20)]
    assert max(Counter(artist for artist, _ in tracks).values()) <= 2
    assert min(map(compute_fit, tracks)) > sorted(map(compute_fit, scaled_features))[-100]


def test_features_are_weighted_equally_regardless_of_units(small_catalog, fetch_rows):
    rows = fetch_rows(
        small_catalog, "select title, score from mood(['energy', 'tempo'], 'loudness')"
    )
    # A song that lacks one of the features is excluded.
    assert [title for title, _ in rows] == ["Fast", "Soft", "Loud"]
    fits = [(0.7 + 1 + 0.5) / 3, (0.1 + 0.5 + 1) / 3, (0.9 + 0.25 + 0.1) / 3]
    assert [score for _, score in rows] == pytest.approx(fits, abs=1e-4)


def test_feature_missing_from_the_catalog_is_an_error(small_catalog, playrec):
    outcome = playrec("mood", "valence", db=small_catalog)
    assert outcome.code == 1
    assert "playrec enrich" in outcome.err


def test_seasonal_songs_are_penalized(build_catalog, fetch_rows):
    features = {"A - Carol": {"energy": 0.1}, "B - Ballad": {"energy": 0.2}}
    catalog = build_catalog({"Xmas!": ["A - Carol"], "slow": ["B - Ballad"]}, features, ["popular"])
    assert fetch_rows(catalog, "select title from mood('-energy')") == [("Ballad",), ("Carol",)]


@pytest.mark.parametrize("method", ["best", "minmax"])
def test_sql_and_command_return_the_same_list(run_mood, demo, method):
    expected = run_mood("energy", "-valence", "-n", "12", "--method", method)
    for arguments in (
        "'energy', 'valence'",
        "['Energy'], ['valence']",
        "'energy -valence'",
        "'-valence', '-energy'",
    ):
        sql = f"select artist, title from mood({arguments}, n := 12, method := '{method}')"
        assert demo.index.cursor().execute(sql).fetchall() == expected, arguments


def test_sql_suggests_a_spelling_correction(demo_catalog, fetch_rows):
    with pytest.raises(duckdb.InvalidInputException, match="Did you mean energy"):
        fetch_rows(demo_catalog, "from mood('party', 'enrgy')")


def test_minmax_keeps_the_clustering_with_the_best_mood_score(demo_catalog, fetch_rows):
    rounds = {}
    for round_no, cluster, *song in fetch_rows(
        demo_catalog,
        """select round_no, cluster, track_no, energy, valence
        from serving.minmax_clusters join serving.scaled_audio using (track_no)
        order by energy desc, track_no""",
    ):
        rounds.setdefault(round_no, {}).setdefault(cluster, []).append(song)
    assert len(rounds) == 10
    assert all(4 <= len(clusters) <= 10 for clusters in rounds.values())

    def interleave(clusters):
        ranked = [(rank, song) for rows in clusters.values() for rank, song in enumerate(rows)]
        ranked.sort(key=lambda pair: (pair[0], -pair[1][1], pair[1][0]))
        return [song for _, song in ranked[:20]]

    best = max(
        map(interleave, rounds.values()), key=lambda rows: sum(up - low for _, up, low in rows)
    )
    sql = """select track_no from internal.mood_minmax(['energy'], ['valence'], 20, 20)
        order by score desc"""
    assert fetch_rows(demo_catalog, sql) == [(track_no,) for track_no, _, _ in best]


def test_like_option_ranks_similar_songs_by_mood(run_mood, scaled_features):
    high, low = (run_mood(word, "--like", "Toto - Africa") for word in ("energy", "-energy"))
    assert ("Toto", "Africa") not in high + low
    assert high != run_mood("energy")
    assert mean(scaled_features[song]["energy"] for song in high) > 0.1 + mean(
        scaled_features[song]["energy"] for song in low
    )


def test_list_options_apply(run_mood):
    [(first, _), *_] = run_mood("party")
    tracks = run_mood("party", "--exclude", first, "--per-artist", "1", "-n", "30")
    assert len({artist for artist, _ in tracks} - {first}) == 30


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name a mood"),
        (["-nrgy"], "Did you mean energy?"),
        (["party", "--method", "knn"], "best or minmax"),
        (["party", "--method", "minmax", "--like", "Toto - Africa"], "takes no seeds"),
        (["party", "-n", "50%"], "50% of the seed songs, but there are none"),
        (["party", "--exclude", "-M-"], "no artist called “-M-”"),
        (["party", "-n", "0"], "1 to 1,000"),
    ],
)
def test_invalid_input_prints_a_one_line_error(playrec, demo_catalog, words, message):
    outcome = playrec("mood", *words, db=demo_catalog)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert message in outcome.err


def test_real_lists_match_the_mood_and_are_popular(sample_data, tmp_path):
    path = tmp_path / "sample.duckdb"
    load(path, [sample_data / "mpd", sample_data / "features"])
    train(path, methods=["popular"])
    with Catalog(path) as catalog:
        for high, low, target in [
            ("danceability", "acousticness", 0.88),
            ("acousticness", "energy", 0.75),
            ("energy", "valence", 0.70),
        ]:
            sql = f"""select avg(audio.{high} - audio.{low}), median(playlist_count)
                from mood('{high}', '{low}', n := 20)
                join audio_features as audio using (track_id)
                join serving.tracks using (track_id)"""
            score, playlists = catalog.index.cursor().execute(sql).fetchone()
            assert score >= target
            assert playlists >= 20
