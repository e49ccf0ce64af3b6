"""Migration of a trained catalog written by commit 8963376 (see format_1/make.py)."""

import lzma
from pathlib import Path

import duckdb
import pytest

from playrec_db.errors import PlayrecError
from playrec_db.storage.writer import write_catalog
from tests.loading.builders import format_export
from tests.loading.library import Library

KEPT_QUERIES = (
    "select track_id, uri, title, artist_id, album_id, isrc from tracks where track_id <= 28",
    "select playlist_id, name, num_tracks from playlists where playlist_id <= 10",
    "from playlist_tracks where playlist_id <= 10",
    "from audio_features",
    "from my_picks",
    "from main.track_credits",
    "select pack('a'), my_helper('B')",
    "from my_titles semi join my_picks using (title)",
)


def unpack_catalog(directory):
    library = Library(directory)
    archive_path = Path(__file__).with_name("format_1") / "catalog.xz"
    library.db.write_bytes(lzma.decompress(archive_path.read_bytes()))
    return library


def read_contents(library):
    with duckdb.connect(library.db, read_only=True) as connection:
        return [sorted(connection.execute(query).fetchall()) for query in KEPT_QUERIES]


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    library = unpack_catalog(tmp_path_factory.mktemp("format_1"))
    library.before = read_contents(library)
    assert library.load({"new.csv": format_export([100, 101])}).retrained
    return library


def test_migration_preserves_music_ids_and_user_objects(migrated):
    assert all(migrated.before)
    assert read_contents(migrated) == migrated.before


def test_migration_derives_new_columns(migrated):
    guests = """
        select title, list(name order by position)
        from stored.track_credits join artists using (artist_id) join tracks using (track_id)
        where position > 0 group by title
    """
    assert dict(migrated.fetch_rows(guests)) == {
        "Duet": ["Artist 1", "Artist 2"],
        "Visit (feat. Artist 4 & Guest)": ["Artist 4", "Guest"],
    }
    identifiers = "select kind, count(*) from track_identifiers where track_id <= 28 group by kind"
    assert dict(migrated.fetch_rows(identifiers)) == {"spotify": 28, "isrc": 28}
    assert migrated.fetch_column("select name from playlists where kind = 'album'") == ["an album"]
    explicit = migrated.fetch_column("select title from tracks where explicit order by title")
    assert explicit == ["Rude (Explicit)", "Song 1"]
    assert migrated.fetch_column("select song_key from tracks where title = 'ＷＩＤＥ'") == [
        "artist 6|wide"
    ]


def test_migration_removes_private_macros_from_main(migrated):
    private = "select function_name from duckdb_functions() where comment like 'Internal:%'"
    assert migrated.fetch_column(f"{private} and schema_name = 'main'") == ["my_helper"]


def test_migrating_load_leaves_catalog_servable(migrated, playrec):
    assert "Song" in playrec("recommend", "Artist 0 - Song 0", db=migrated.db).out


def test_conflicting_user_column_blocks_migration(tmp_path):
    library = unpack_catalog(tmp_path)
    with duckdb.connect(library.db) as connection:
        connection.execute("alter table playlists add column kind varchar")
    file_state = library.get_file_state()
    with pytest.raises(PlayrecError, match=r'kind"? already exists'):
        library.load({"new.csv": format_export([100])})
    assert library.get_file_state() == file_state


def test_outdated_catalog_is_readable_or_requires_training(tmp_path, playrec):
    library = unpack_catalog(tmp_path)
    file_state = library.get_file_state()
    for command in ("recommend", "similar", "search", "profile"):
        outcome = playrec(command, "Artist 0 - Song 0", db=library.db)
        assert outcome.code == 0 or "`playrec train`" in outcome.err, command
    assert "music.csv" in playrec("sources", db=library.db).out
    assert "mine" in playrec("sql", "from track_credits", db=library.db).out
    failure = playrec("sql", "--write", "select 'began'", db=library.db)
    assert "`playrec train`" in failure.err and "began" not in failure.out
    with pytest.raises(PlayrecError, match="playrec train"), write_catalog(library.db):
        pass
    assert library.get_file_state() == file_state
    assert playrec("train", db=library.db).code == 0
    assert "Song" in playrec("recommend", "Artist 0 - Song 0", db=library.db).out
