import os
import shutil
import signal
import subprocess
import sys
import time

import duckdb
import pytest
from filelock import FileLock

from playrec_db.loading import load
from playrec_db.storage.writer import write_catalog
from tests.fakes import build_songs

SONGS = build_songs(100)
FEATURES = {
    **dict.fromkeys(["acousticness", "danceability", "instrumentalness", "liveness"], 0.5),
    **{"speechiness": 0.1, "valence": 0.2, "loudness": -7.5, "tempo": 120.5, "key": 4, "mode": 1},
}


@pytest.fixture(scope="module")
def template_catalog(tmp_path_factory):
    """The last song is in three playlists and the one before it in two. The first has an energy."""
    directory = tmp_path_factory.mktemp("enrich")
    playlists = {"All": SONGS, "Two": SONGS[-2:], "One": SONGS[-1:], "Repeat": [SONGS[5]] * 9}
    playlists["All"] = [song for song in SONGS if song != SONGS[5]]
    rows = [
        f"{name},{song.uri},{song.artist},{song.title},{'0.9' if song == SONGS[0] else ''}"
        for name, members in playlists.items()
        for song in members
    ]
    table = directory / "playlists.csv"
    table.write_text("\n".join(["playlist,uri,artist,title,energy", *rows, "All,,No,Id,"]))
    load(directory / "plain.duckdb", [table])
    return directory / "plain.duckdb"


@pytest.fixture
def db(services, template_catalog, tmp_path):
    """A catalog, with ReccoBeats serving a distinct energy for each song except SONGS[10]."""
    for number, song in enumerate(SONGS):
        services.reccobeats.features[song.id] = {**FEATURES, "energy": number / 100}
    del services.reccobeats.features[SONGS[10].id]
    return shutil.copy(template_catalog, tmp_path / "music.duckdb")


def fetch_energies(db):
    query = "select title, energy from tracks join audio_features using (track_id) where tempo > 0"
    with duckdb.connect(db, read_only=True) as catalog:
        return dict(catalog.execute(query).fetchall())


def test_enrich_fills_nulls_once_and_keeps_existing_values(services, playrec, db):
    services.reccobeats.features[SONGS[1].id]["energy"] = 73
    outcome = playrec("enrich", db=db)
    assert "knew 99 of the 100" in outcome.out
    assert "1 energy value" in outcome.out
    expected = {song.title: number / 100 for number, song in enumerate(SONGS) if number != 10}
    assert fetch_energies(db) == expected | {"Song 0": 0.9, "Song 1": None}

    assert playrec("enrich", db=db).code == 0
    assert sorted(services.reccobeats.requested_ids) == sorted(song.id for song in SONGS)


def test_popular_tracks_are_fetched_first(playrec, db):
    playrec("enrich", "--limit", 1, db=db)
    assert fetch_energies(db).keys() == {"Song 99"}
    playrec("enrich", "--limit", 1, db=db)
    assert fetch_energies(db).keys() == {"Song 99", "Song 98"}


def test_cached_miss_expires_after_90_days(services, playrec, db):
    playrec("enrich", db=db)
    with duckdb.connect(f"{db}.reccobeats") as answers:
        answers.execute("update answers set asked_at = asked_at - interval 91 days")
    services.reccobeats.features[SONGS[10].id] = {**FEATURES, "energy": 0.1}
    assert "knew 1 of the 1 " in playrec("enrich", db=db).out
    assert len(fetch_energies(db)) == 100


def test_short_retry_after_is_honored_and_long_one_aborts(services, playrec, db):
    services.reccobeats.queue_response(429, headers={"Retry-After": "0"})
    services.reccobeats.queue_response(429, after=1, headers={"Retry-After": "3600"})
    outcome = playrec("enrich", db=db)
    assert outcome.code == 1
    assert "limiting requests for about 60 min; run `playrec enrich` again" in outcome.err
    assert (
        len(fetch_energies(db))
        == len(set(services.reccobeats.requested_ids) - {SONGS[10].id})
        >= 39
    )

    assert playrec("enrich", db=db).code == 0
    assert (len(fetch_energies(db)), len(services.reccobeats.requested_ids)) == (99, 100)


def test_responses_are_cached_when_catalog_is_locked(services, playrec, db):
    with FileLock(f"{db}.lock"):
        assert "What was fetched is kept" in playrec("enrich", db=db).err
    assert playrec("enrich", db=db).code == 0
    assert (len(fetch_energies(db)), len(services.reccobeats.requested_ids)) == (99, 100)


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])
def test_enrich_holds_no_catalog_lock_and_resumes_after_signal(services, playrec, db, signal_name):
    services.reccobeats.queue_response(429, after=2, headers={"Retry-After": "200"})
    command = [sys.executable, "-m", "playrec_db", "enrich", "--db", db]
    # A test run in the background would inherit an ignored SIGINT.
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        try:
            while len(services.reccobeats.requests) < 3:
                assert process.poll() is None
                time.sleep(0.02)
            with write_catalog(db) as catalog:
                catalog.execute("create table mine as select 1 as one")
            assert "Another `playrec enrich`" in playrec("enrich", db=db).err
            process.send_signal(getattr(signal, signal_name))
            process.wait(60)
        finally:
            process.kill()
    assert (len(fetch_energies(db)) >= 79) == (signal_name == "SIGINT")

    assert playrec("enrich", db=db).code == 0
    assert (len(fetch_energies(db)), len(services.reccobeats.requested_ids)) == (99, 100)


def test_cached_responses_do_not_change_unrelated_catalog(playrec, db, tmp_path):
    playrec("enrich", db=db)
    db.unlink()
    (tmp_path / "names.txt").write_text("Toto - Africa\n")
    load(db, [tmp_path / "names.txt"])
    before = db.read_bytes()
    assert "Nothing to ask" in playrec("enrich", db=db).out
    assert db.read_bytes() == before


def test_enrich_requires_catalog(playrec, tmp_path):
    outcome = playrec("enrich", db=tmp_path / "none.duckdb")
    assert (outcome.code, list(tmp_path.iterdir())) == (1, [])
    assert "playrec load" in outcome.err
