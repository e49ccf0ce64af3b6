"""`playrec library`, against a real Supysonic server and a fake Jellyfin server."""

import json
import shutil
from datetime import date
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

import playrec_db
from playrec_db.sources.services.music_server import run_with_server
from playrec_db.sources.services.providers import jellyfin as provider
from playrec_db.storage.catalog import CatalogFile
from playrec_db.sync.mixes import build_mixes
from playrec_db.sync.playlists import fetch_playlist_songs, load_playlists
from tests.fakes import Song, build_songs
from tests.fakes.jellyfin import API_KEY, USER, build_item, run_jellyfin
from tests.fakes.supysonic_server import PASSWORD, run_supysonic


@pytest.fixture
def db(demo_catalog, tmp_path):
    return shutil.copy(demo_catalog, tmp_path / "catalog.duckdb")


@pytest.fixture
def jellyfin(services, monkeypatch):
    monkeypatch.setattr(provider, "PAGE_SIZE", 50)
    items = [build_item(i, f"Band {i // 2}", f"Song {i}", int(i < 12)) for i in range(80)]
    with run_jellyfin(items) as server:
        services.set_environment(
            jellyfin_url=server.url, jellyfin_user=USER, jellyfin_api_key=API_KEY
        )
        yield server


def fetch_rows(db, query):
    with CatalogFile(db) as catalog:
        return catalog.cursor().execute(query).fetchall()


def test_sync_applies_changes_and_skips_an_unchanged_library(jellyfin, playrec, db):
    models = fetch_rows(db, "from models")
    assert "80 added, 0 changed, 0 removed" in playrec("library", "sync", db=db).out
    modified_at = db.stat().st_mtime_ns
    assert "0 added, 0 changed, 0 removed" in playrec("library", "sync", db=db).out
    assert db.stat().st_mtime_ns == modified_at

    jellyfin.items[0]["UserData"] |= {
        "IsFavorite": True,
        "LastPlayedDate": "2024-05-01T10:00:00.0000000Z",
    }
    jellyfin.items[-2:] = [{"Id": "untagged", "ProductionYear": 2**40}]
    assert "1 added, 1 changed, 2 removed" in playrec("library", "sync", db=db).out
    query = "select item_id, duration_ms, hour(last_played_at) from library_songs where is_starred"
    assert fetch_rows(db, query) == [("song-0", 180_000, 10)]
    assert fetch_rows(db, "from models") == models
    assert API_KEY.encode() not in db.read_bytes()


def test_incomplete_listing_changes_nothing(jellyfin, playrec, db):
    playrec("library", "sync", db=db)
    modified_at, items = db.stat().st_mtime_ns, jellyfin.items
    for status, item_count, message in [
        (500, 80, "HTTP 500"),
        (200, 80, "only 50 of 80"),
        (None, 0, "lists no songs"),
        (None, 10, "--force"),
    ]:
        jellyfin.later_page_status, jellyfin.items = status, items[:item_count]
        assert message in playrec("library", "sync", db=db).err
        assert db.stat().st_mtime_ns == modified_at
    assert "70 removed" in playrec("library", "sync", "--force", db=db).out


def test_rejected_api_key_is_not_printed(jellyfin, services, playrec, db):
    services.set_environment(jellyfin_api_key="hunter2")
    error = playrec("library", "sync", db=db).err
    assert "does not accept PLAYREC_JELLYFIN_API_KEY" in error
    assert "hunter2" not in error


def test_playlists_replace_the_previous_source(jellyfin, tmp_path):
    db = tmp_path / "untrained.duckdb"

    async def fetch_playlists(server):
        return await fetch_playlist_songs(db, server, await server.fetch_songs())

    for name, expected_change in [("First", True), ("First", False), ("Second", True)]:
        jellyfin.playlists = {name: {"Name": name, "Ids": ["song-1", "song-5", "song-9"]}}
        assert load_playlists(db, run_with_server(None, fetch_playlists)).changed == expected_change
        assert fetch_rows(db, "select name, num_tracks from playlists") == [(name, 3)]
        assert fetch_rows(db, "select count(*) from sources") == [(1,)]


def test_mixes_replace_only_their_own_playlists(jellyfin, playrec, db):
    assert "playrec library sync" in playrec("library", "mixes", db=db).err
    playrec("library", "sync", db=db)
    assert "Weekly Discovery" in playrec("library", "mixes", "--dry-run", db=db).out
    assert not jellyfin.playlists
    assert "Created Weekly Discovery" in playrec("library", "mixes", "-n", 8, db=db).out
    assert "lists no playlists" in playrec("library", "sync", "--playlists", db=db).out
    jellyfin.playlists["own"] = {"Name": "Daily Mix 1", "Ids": ["song-3"]}
    assert "Kept Weekly Discovery" in playrec("library", "mixes", "-n", 8, db=db).out
    assert jellyfin.playlists.pop("own")["Ids"] == ["song-3"]
    assert [len(playlist["Ids"]) for playlist in jellyfin.playlists.values()] == [8] * 4


def test_daily_mixes_vary_and_the_weekly_mix_is_unplayed(jellyfin, playrec, db):
    playrec("library", "sync", db=db)
    with playrec_db.open(db) as catalog:
        first, repeated, second = (
            build_mixes(catalog.library, date(2024, 5, day), 3, 8) for day in (1, 1, 2)
        )
    assert first == repeated
    assert set(first[0].songs) != set(second[0].songs)
    assert [sum(song.play_count for song in mix.songs) for mix in first] == [4, 4, 4, 0]


def test_supysonic_is_synced_and_receives_mixes(services, playrec, db, tmp_path):
    with run_supysonic(tmp_path, [Song("Toto", "Africa"), *build_songs(9)]) as url:
        services.set_environment(subsonic_url=url, subsonic_user=USER, subsonic_password=PASSWORD)

        def call_method(method, **fields):
            query = urlencode({"u": USER, "p": PASSWORD, "c": "test", "f": "json", **fields})
            with urlopen(f"{url}/rest/{method}?{query}") as response:
                return json.load(response)["subsonic-response"]

        assert "10 added" in playrec("library", "sync", db=db).out
        [(item_id,)] = fetch_rows(db, "select item_id from library_songs where title = 'Africa'")
        call_method("createPlaylist", name="Daily Mix 1", songId=item_id)
        arguments = ("library", "mixes", "--daily", 1, "-n", 3)
        assert "No song is played" in playrec(*arguments, db=db).err
        call_method("star", id=item_id)
        assert "1 changed" in playrec("library", "sync", db=db).out
        assert "Replaced Daily Mix 1" in playrec(*arguments, db=db).out
        rows = call_method("getPlaylists")["playlists"]["playlist"]
    assert sorted((row["name"], row["songCount"]) for row in rows) == [
        ("Daily Mix 1", 1),
        ("Daily Mix 1", 3),
        ("Weekly Discovery", 3),
    ]
    assert PASSWORD.encode() not in db.read_bytes()
