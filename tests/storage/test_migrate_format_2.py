"""Migration of a trained catalog written by commit 05a08d5 (see format_2/make.py)."""

import lzma
import shutil
from pathlib import Path

import duckdb
import pytest

import playrec_db
from playrec_db.loading import load
from playrec_db.loading.removal import remove_sources
from playrec_db.storage.writer import drop_models, write_catalog
from tests.loading.builders import build_uri
from tests.loading.library import Library

FIXTURE = Path(__file__).with_name("format_2")
KEPT_QUERIES = (
    "select track_id, uri, title, artist_id, album_id, song_key, merged_into from tracks",
    "select track_id, year, genres, isrc from tracks where merged_into is null",
    "select artist_id, uri, name, genres from artists",
    "select album_id, uri, name, artist_id from albums",
    "select source_id, name, loaded_at from sources",
    "from playlists",
    "from playlist_tracks",
    "from audio_features",
    "from track_credits anti join (from tracks where merged_into > 0) using (track_id)",
    "from track_identifiers",
    "from my_picks",
    "from my_titles",
    "from my_years",
    "select my_helper('B')",
)


def read_contents(catalog_path):
    with duckdb.connect(catalog_path, read_only=True) as connection:
        return [sorted(connection.execute(query).fetchall(), key=repr) for query in KEPT_QUERIES]


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)


@pytest.fixture(scope="module")
def released_catalog(tmp_path_factory):
    path = tmp_path_factory.mktemp("format_2") / "released.duckdb"
    path.write_bytes(lzma.decompress((FIXTURE / "catalog.xz").read_bytes()))
    return path


@pytest.fixture(scope="module")
def untrained_catalog(released_catalog):
    path = Path(shutil.copy(released_catalog, released_catalog.with_name("untrained.duckdb")))
    with duckdb.connect(path) as connection:
        drop_models(connection)
    with write_catalog(path):
        pass
    return path


def test_training_preserves_music_ids_and_user_objects(released_catalog, tmp_path):
    library = Library(tmp_path)
    library.copy_from(released_catalog)
    expected = read_contents(library.db)
    assert all(expected)
    playrec_db.train(library.db, quick=True)
    library.run_checks()
    assert read_contents(library.db) == expected
    with playrec_db.open(library.db) as catalog:
        assert catalog.recommend("Ash - Dawn").tracks


def test_migrated_source_can_be_removed(library, untrained_catalog):
    library.copy_from(untrained_catalog)
    [later_version] = library.fetch_column("select source_id from playlists where name = 'Drive'")
    remove_sources(library.db, [str(later_version), "2-ids.csv", "listenbrainz"])
    library.run_checks()
    assert (1, "Drive", ["Dawn", "Noon", "Dusk"]) in library.fetch_playlists()
    assert library.fetch_column("select weight from playlists where name = 'Drive'") == [0.5]
    assert build_uri(8) not in library.fetch_column("select uri from tracks")
    assert library.fetch_rows("select uri, year, genres from tracks where title = 'Tide'") == [
        (None, None, None)
    ]
    assert library.fetch_column("select genres from artists where genres is not null") == [["surf"]]


def test_migrated_files_are_reread_and_plays_deduplicated(library, untrained_catalog):
    library.copy_from(untrained_catalog)
    expected = library.fetch_playlists()
    history = (FIXTURE / "files/3-plays.csv").read_text() + "2026-04-01T10:00:00Z,Band,Alone\n"
    assert library.load({"newer.csv": history}).listening.loaded_before == 4
    assert len(load(library.db, sorted(FIXTURE.glob("files/[12]-*"))).reread) == 5
    library.run_checks()
    assert library.fetch_playlists() == expected
