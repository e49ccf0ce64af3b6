import json
import shutil

import duckdb
import pytest

from playrec_db.demo.library import read_library
from playrec_db.demo.simulation import PLAYLIST_COUNT, simulate_playlists

LIBRARY = read_library()
SONGS = {song for scene in LIBRARY.scenes.values() for song in scene.songs}
REAL_PLAYLIST_CSV = (
    "playlist_name,artist_name,track_name\nMine,The Fjords,Low Tide\nMine,The Fjords,High Tide\n"
)


def fetch_rows(catalog, query):
    with duckdb.connect(catalog, read_only=True) as connection:
        return connection.sql(query).fetchall()


def fetch_songs(catalog):
    return set(fetch_rows(catalog, "select name, title from tracks join artists using (artist_id)"))


@pytest.fixture
def real_file(tmp_path):
    (tmp_path / "mine.csv").write_text(REAL_PLAYLIST_CSV)
    return tmp_path / "mine.csv"


def test_simulation_is_deterministic():
    assert list(simulate_playlists(LIBRARY)) == list(simulate_playlists(read_library()))


def test_demo_loads_every_song_with_features_and_without_uri(demo_catalog):
    assert len(SONGS) > 800
    assert fetch_songs(demo_catalog) == SONGS
    assert fetch_rows(demo_catalog, "select count(uri) from tracks") == [(0,)]
    assert fetch_rows(demo_catalog, "select count(energy) from audio_features") == [(len(SONGS),)]
    assert fetch_rows(demo_catalog, "select count(*) from playlists") == [(PLAYLIST_COUNT,)]
    assert fetch_rows(demo_catalog, "from rejected_rows") == []


def test_title_query_returns_songs_of_its_scene(demo_catalog, playrec):
    result = playrec("recommend", "--title", "xmas", "--format", "json", db=demo_catalog)
    songs = {(track["artist"], track["title"]) for track in json.loads(result.out)["tracks"]}
    assert len(songs) == 10
    assert songs <= set(LIBRARY.scenes["christmas"].songs)


def test_second_run_prints_examples_and_adds_no_playlists(demo_catalog, tmp_path, playrec):
    catalog = shutil.copy(demo_catalog, tmp_path / "my demo.duckdb")
    result = playrec("demo", db=catalog)
    assert result.code == 0
    assert "model-labelled" in result.err and "simulated" in result.err
    for command in ("recommend", "mood", "sql"):
        assert f"$ playrec {command}" in result.out
    assert "Go Your Own Way" in result.out
    assert f'--db "{catalog}"' in result.out.partition("Try next")[2]
    assert fetch_rows(catalog, "select count(*) from playlists") == [(PLAYLIST_COUNT,)]


def test_demo_refuses_catalog_with_real_data(real_file, tmp_path, playrec):
    catalog = tmp_path / "real.duckdb"
    assert playrec("load", real_file, db=catalog).code == 0
    original_bytes = catalog.read_bytes()
    result = playrec("demo", db=catalog)
    assert result.code == 1
    assert "playrec demo --db" in result.err
    assert catalog.read_bytes() == original_bytes


def test_first_real_load_removes_demo_data(demo_catalog, real_file, tmp_path, playrec):
    catalog = shutil.copy(demo_catalog, tmp_path / "demo.duckdb")
    assert playrec("load", real_file, db=catalog).code == 0
    assert fetch_songs(catalog) == {("The Fjords", "Low Tide"), ("The Fjords", "High Tide")}
    result = playrec("recommend", "--method", "popular", "--format", "json", db=catalog)
    assert {track["artist"] for track in json.loads(result.out)["tracks"]} == {"The Fjords"}
