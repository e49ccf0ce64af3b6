"""Audio features that are estimated from a track's playlists and artist."""

import csv
import random
import shutil

import numpy as np
import pytest
from scipy.sparse import csr_array

import playrec_db
from playrec_db.methods.audio.feature_imputer import FeatureImputer, TrackAttributes
from playrec_db.storage.writer import write_catalog

GENRE_COUNT = 10


def build_songs():
    """Return six bands per genre, of which the last two are new and have no measured features."""
    rng = random.Random(0)
    return [
        {
            "artist": f"Band {genre}x{band}",
            "title": f"Song {genre}x{band}x{number}",
            "year": 2026 if band >= 4 else 2010,
            "energy": 0.15 + 0.07 * genre + rng.uniform(-0.1, 0.1),
            "tempo": 170 - 9 * genre + rng.gauss(0, 6),
            "loudness": -22 + 2 * genre + rng.gauss(0, 1),
        }
        for genre in range(GENRE_COUNT)
        for band in range(6)
        for number in range(8)
    ]


SONGS = build_songs()


@pytest.fixture(scope="module")
def catalog_path(tmp_path_factory):
    directory, rng = tmp_path_factory.mktemp("estimates"), random.Random(1)
    with (directory / "songs.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["playlist", *SONGS[0]])
        writer.writeheader()
        for number in range(200):
            for song in rng.sample(SONGS[number % GENRE_COUNT * 48 :][:48], 20):
                columns = (
                    song if song["year"] < 2026 else {name: song[name] for name in [*song][:3]}
                )
                writer.writerow({"playlist": f"List {number}"} | columns)
        writer.writerow({"playlist": "List 199", "artist": "Half", "title": "Half", "energy": 0.01})
        writer.writerow({"playlist": "Apart", "artist": "Hermit", "title": "Alone"})
    playrec_db.load(directory / "music.duckdb", directory / "songs.csv")
    playrec_db.train(directory / "music.duckdb", quick=True)
    return directory / "music.duckdb"


@pytest.fixture(scope="module")
def catalog(catalog_path):
    with playrec_db.open(catalog_path) as catalog:
        yield catalog


@pytest.fixture(scope="module")
def estimates(catalog):
    rows = catalog.sql("from estimated_features join track_details using (track_id)").to_pylist()
    return {row["title"]: row for row in rows}


@pytest.mark.parametrize("feature", ["energy", "tempo", "loudness"])
def test_estimates_correlate_with_truth_and_errors_are_calibrated(estimates, feature):
    unmeasured = [song for song in SONGS if song["year"] == 2026]
    truth = np.array([song[feature] for song in unmeasured])
    estimated, errors = (
        np.array([estimates[song["title"]][name] for song in unmeasured])
        for name in (feature, f"{feature}_error")
    )
    assert np.corrcoef(truth, estimated)[0, 1] > 0.9
    assert 0.6 < np.sqrt(np.mean(((estimated - truth) / errors) ** 2)) < 1.5


def test_only_missing_features_of_connected_tracks_are_estimated(catalog, estimates):
    assert estimates.keys() == {song["title"] for song in SONGS if song["year"] == 2026} | {"Half"}
    partial_row = estimates["Half"]
    assert (partial_row["energy"], partial_row["valence"]) == (None, None)
    assert partial_row["tempo"] < 110
    assert len(catalog.sql("from audio_features")) == GENRE_COUNT * 32 + 1


def test_reason_flags_an_estimated_feature(catalog, estimates):
    for answer in (
        catalog.mood("energy", n=30),
        catalog.recommend("Band 9x0", mood="energy", n=12),
    ):
        flags = [("estimated" in track.reason, track.title in estimates) for track in answer.tracks]
        assert set(flags) == {(True, True), (False, False)}


def test_mood_score_subtracts_the_estimate_error(catalog, estimates):
    for track in catalog.mood("energy", years="2026").tracks:
        row = estimates[track.title]
        assert row["energy"] > 0.6
        assert track.score < row["energy"] - 0.4 * row["energy_error"]


def test_constrained_mood_searches_beyond_the_mood_pool(catalog_path, catalog, tmp_path):
    copy = shutil.copy(catalog_path, tmp_path / "music.duckdb")
    with write_catalog(copy) as connection:
        connection.execute(
            "delete from serving.mood_pool "
            "where track_no in (select track_no from serving.estimates)"
        )
    with playrec_db.open(copy) as reduced:
        tracks = reduced.mood("energy", years="2026", n=2).tracks
    assert [track.artist[:6] for track in tracks] == ["Band 9"] * 2
    assert all(track.reason.startswith("an estimated") for track in tracks)


@pytest.mark.parametrize("count", [600, 7000], ids=["ridge", "with the network"])
def test_imputer_inputs_exclude_the_target_track(count):
    """The features are noise, so any predictive power would be target leakage."""
    rng = np.random.default_rng(0)
    features = rng.random((count, 1), np.float32)
    features[::10] = np.nan
    groups = [rng.integers(-1, count // 3, count) for _ in range(3)]
    playlists = csr_array((rng.random((50, count)) < 0.05).astype(np.float32))
    imputer = FeatureImputer(
        TrackAttributes(features, *groups, np.zeros((count, 1), np.float32)), [playlists]
    )
    [(_, estimated, errors)] = imputer.estimate(np.arange(0, count, 10))
    assert estimated.std() < 0.06
    assert errors.mean() == pytest.approx(np.nanstd(features), rel=0.1)


def test_estimates_correlate_with_held_out_real_features(sample_data, tmp_path):
    catalog_path = tmp_path / "sample.duckdb"
    playrec_db.load(catalog_path, [sample_data / "mpd", sample_data / "features"])
    with write_catalog(catalog_path) as connection:
        connection.execute(
            "create table hidden as from audio_features where hash(track_id) % 10 = 0;"
            "delete from audio_features where track_id in (select track_id from hidden)"
        )
    playrec_db.train(catalog_path, methods=["knn"])
    features = "acousticness danceability energy instrumentalness loudness speechiness valence"
    with playrec_db.open(catalog_path) as catalog:
        [correlations] = catalog.sql(
            "select "
            + ", ".join(f"corr(hidden.{name}, found.{name}) as {name}" for name in features.split())
            + " from hidden join estimated_features as found using (track_id)"
        ).to_pylist()
    assert np.mean(list(correlations.values())) > 0.69, correlations
