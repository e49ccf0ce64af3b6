"""The requests of the music servers' plugins, against the real server process."""

import shutil
from contextlib import ExitStack

import duckdb
import pytest

from tests.fakes import run_fake_services
from tests.scenes import SCENES
from tests.server.process import start_server

TOKEN = "a-token-for-these-tests"
# The catalog lacks this artist, and each artist's last song.
LOCAL_ARTIST, SONG_COUNT = "Garage Demo Tapes", 7
SCENE_BY_ARTIST = {artist: scene for scene in ("rock", "rap") for artist in SCENES[scene]}
SCENE_BY_ARTIST[LOCAL_ARTIST] = "rock"
ARTIST_IDS = {artist: f"ar-{number}" for number, artist in enumerate(SCENE_BY_ARTIST)}
INSERT_SONG = """
insert into stored.library_songs
    (item_id, title, artist, artists, artist_item_id, album, genres)
values ($item_id, $title, $author, [$author], $artist_id, nullif($album, ''), [$scene])
"""


def build_item_id(artist, number):
    return f"{ARTIST_IDS[artist]}/song {number}"


SONGS = {
    build_item_id(artist, number): {
        "item_id": build_item_id(artist, number),
        "title": f"{artist} tune {number}",
        "author": artist,
        "album": f"{artist} album" if number else "",
    }
    for artist in ARTIST_IDS
    for number in range(SONG_COUNT)
}
ROCK_ID, RAP_ID = build_item_id("Queen", 0), build_item_id("Drake", 0)


@pytest.fixture(scope="module")
def library_server(scenes_catalog, tmp_path_factory):
    """A server with a token, which trusts a loopback client that sends none."""
    directory = tmp_path_factory.mktemp("instant_mix")
    catalog_path = shutil.copy(scenes_catalog, directory / "library.duckdb")
    with duckdb.connect(catalog_path) as connection:
        for song in SONGS.values():
            tags = {
                "artist_id": ARTIST_IDS[song["author"]],
                "scene": SCENE_BY_ARTIST[song["author"]],
            }
            connection.execute(INSERT_SONG, song | tags)
    settings = {"http_token": TOKEN, "http_trusted_clients": "127.0.0.1"}
    with ExitStack() as stack:
        with run_fake_services(directory):
            running = stack.enter_context(start_server(catalog_path, directory, **settings))
        yield running


def list_scenes(songs):
    return [SCENE_BY_ARTIST[song["author"]] for song in songs]


@pytest.mark.parametrize(
    "seed_id", [ROCK_ID, build_item_id("Nas", SONG_COUNT - 1), build_item_id(LOCAL_ARTIST, 0)]
)
def test_similar_tracks_are_related_library_songs(library_server, seed_id):
    songs = library_server.get(
        "/api/similar_tracks",
        {"Authorization": f"Bearer {TOKEN}"},
        item_id=seed_id,
        n=8,
        eliminate_duplicates="true",
        radius_similarity="true",
        server="home",
    ).json()
    distances = [song.pop("distance") for song in songs]
    assert distances == sorted({*distances}) and 0 < distances[0] < distances[-1] < 1
    assert songs == [SONGS[song["item_id"]] for song in songs]
    assert len({song["item_id"] for song in songs} - {seed_id}) == 8
    assert list_scenes(songs) == 8 * list_scenes([SONGS[seed_id]])


def test_excessive_count_is_reduced(library_server):
    response = library_server.get("/api/similar_tracks", item_id=ROCK_ID, n=10**9)
    assert response.status_code == 200 and len(response.json()) > 8


def test_similar_artists_have_representative_songs(library_server):
    artists = library_server.get(
        "/api/similar_artists", artist=ARTIST_IDS["Drake"], n=3, include_component_matches="true"
    ).json()
    assert len({artist["artist"] for artist in artists} & {*SCENES["rap"]} - {"Drake"}) == 3
    for artist in artists:
        assert artist["artist_id"] == ARTIST_IDS[artist["artist"]]
        [match] = artist["component_matches"]
        for side, expected in (("artist1", "Drake"), ("artist2", artist["artist"])):
            songs = match[f"{side}_representative_songs"]
            assert {SONGS[song["item_id"]]["author"] for song in songs} == {expected}


@pytest.mark.parametrize("length", [{"count": 6, "max_steps": 25}, {"max_steps": 6}])
def test_path_includes_both_ends(library_server, length):
    ends = {"start_song_id": ROCK_ID, "end_song_id": RAP_ID}
    response = library_server.get(
        "/api/find_path", **ends, **length, path_fix_size="false", mood_pct=100
    )
    path = response.json()["path"]
    assert (path[0], path[-1]) == (SONGS[ROCK_ID], SONGS[RAP_ID])
    assert len({song["item_id"] for song in path} & {*SONGS}) == len(path) == 6


def test_text_search_lists_library_songs(library_server):
    results = library_server.post("/api/clap/search", query="rap", limit=5).json()["results"]
    assert list_scenes(SONGS[song["item_id"]] for song in results) == 5 * ["rap"]
    response = library_server.post("/api/clap/search", query="xqzvk")
    assert (response.status_code, response.json()["results"]) == (200, [])


def test_connection_tests_pass_with_or_without_a_library(library_server, server):
    for running, song_count in ((library_server, len(SONGS)), (server, 0)):
        assert running.get("/api/health").json()["status"] == "ok"
        assert running.get("/api/active_tasks").json() == {}
        assert running.get("/api/clap/stats").json() == {"song_count": song_count}


@pytest.mark.parametrize(
    ("path", "parameters"),
    [
        ("/api/similar_tracks", {"item_id": "no-such-id"}),
        ("/api/similar_artists", {"artist": "no-such-id"}),
        ("/api/find_path", {"start_song_id": ROCK_ID, "end_song_id": "no-such-id"}),
    ],
)
def test_unknown_id_differs_from_missing_library(library_server, server, path, parameters):
    unknown, unsynced = library_server.get(path, **parameters), server.get(path, **parameters)
    assert unknown.status_code == 404 and "no-such-id" in unknown.json()["error"]["message"]
    assert unsynced.status_code == 409 and "library sync" in unsynced.json()["error"]["message"]


def test_invalid_count_and_wrong_token_are_refused(library_server):
    response = library_server.get("/api/similar_tracks", item_id=ROCK_ID, n=0)
    assert (response.status_code, response.json()["error"]["field"]) == (400, "n")
    headers = {"Authorization": "Bearer another-token"}
    assert library_server.get("/api/similar_tracks", headers, item_id=ROCK_ID).status_code == 401
