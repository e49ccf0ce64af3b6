"""Tests against a real Supysonic server, and against a fake for newer servers' features."""

import hashlib
import json
from dataclasses import dataclass
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
from yarl import URL

from playrec_db.errors import PlayrecError
from playrec_db.sources.references import TrackRef
from playrec_db.sources.services import Destination, run_with_reader
from playrec_db.sources.services.providers import subsonic
from tests.fakes import Song, build_songs
from tests.fakes.supysonic_server import PASSWORD, USER, run_supysonic

LIBRARY_SONGS = [
    Song("Toto", "Africa"),
    Song("Britney Spears", "Toxic"),
    Song("Journey", "Don't Stop Believin' - Remastered"),
    Song("a-ha", "Take On Me"),
    Song("Queen", "Bohemian Rhapsody - Remastered"),
    Song("Eagles", "Hotel California"),
    Song("Lady Gaga", "Poker Face"),
    Song("Björk", "Jóga"),
    *build_songs(3),
]


@dataclass
class AnswerTrack:
    among_index: int | None
    artist: str = "Artist"
    title: str = "Title"


@pytest.fixture(autouse=True)
def empty_token_accounts(monkeypatch):
    """Another test's server may have had the same port."""
    monkeypatch.setattr(subsonic, "_token_accounts", set())


@pytest.fixture(scope="module")
def server_url(tmp_path_factory):
    with run_supysonic(tmp_path_factory.mktemp("supysonic"), LIBRARY_SONGS) as url:
        yield url


@pytest.fixture
def playlists(services, server_url):
    """A function that fetches the server's playlists through an independent client."""
    services.set_environment(
        subsonic_url=server_url, subsonic_user=USER, subsonic_password=PASSWORD
    )

    def call_method(method, **fields):
        query = urlencode({"u": USER, "p": PASSWORD, "c": "test", "f": "json", **fields})
        with urlopen(f"{server_url}/rest/{method}?{query}") as response:
            return json.load(response)["subsonic-response"]

    def fetch_playlists():
        rows = call_method("getPlaylists")["playlists"].get("playlist", [])
        return [call_method("getPlaylist", id=row["id"])["playlist"] for row in rows]

    yield fetch_playlists
    for playlist in fetch_playlists():
        call_method("deletePlaylist", id=playlist["id"])


def test_library_listing_is_paginated(playlists, monkeypatch):
    monkeypatch.setattr(subsonic, "PAGE_SIZE", 4)
    assert sorted(map(str, Destination("subsonic").among)) == sorted(
        f"{song.artist} - {song.title}" for song in LIBRARY_SONGS
    )


def test_saving_is_idempotent_ordered_and_private(playlists):
    server = Destination("subsonic")
    for _ in range(2):
        assert (
            server.save([AnswerTrack(5), AnswerTrack(0), AnswerTrack(3)], "Rock & roll").count == 3
        )
    [playlist] = playlists()
    assert (playlist["name"], playlist["public"]) == ("Rock & roll", False)
    assert [row["title"] for row in playlist["entry"]] == [server.among[i].title for i in (5, 0, 3)]

    server.save([AnswerTrack(5), AnswerTrack(0), AnswerTrack(4)], "Rock & roll", public=True)
    assert sorted(playlist["public"] for playlist in playlists()) == [False, True]


def test_song_without_among_index_is_matched_by_name(playlists):
    absent = AnswerTrack(None)
    saved = Destination("subsonic").save([absent, AnswerTrack(None, "TOTO", "Africa")], "Mix")
    assert (saved.missing, playlists()[0]["entry"][0]["title"]) == ((absent,), "Africa")


@pytest.mark.parametrize(
    "arguments",
    [
        ("recommend", "Fleetwood Mac - Dreams"),
        ("similar", "Toto - Africa"),
        ("mood", "party"),
        ("path", "Toto - Africa", "Britney Spears - Toxic"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_commands_recommend_only_library_songs(playlists, playrec, demo_catalog, arguments):
    outcome = playrec(
        *arguments, "-n", 4, "--save", "subsonic", "--format", "json", db=demo_catalog
    )
    titles = [track["title"] for track in json.loads(outcome.out)["tracks"]]
    [playlist] = playlists()
    assert len(titles) == 4
    assert [row["title"].removesuffix(" - Remastered") for row in playlist["entry"]] == titles
    assert f'Saved 4 songs as "{playlist["name"]}" on Subsonic.' in outcome.err


def test_probe_checks_the_server_without_leaking_the_password(services, playlists, server_url):
    def check_subsonic():
        routes = run_with_reader(lambda reader: reader.check_routes())
        return next(route for route in routes if route.name == "Subsonic")

    services.set_environment(subsonic_url=f"{server_url}/app/#/album")
    assert check_subsonic().ok
    services.set_environment(subsonic_password="hunter2")
    assert "does not accept PLAYREC_SUBSONIC_USER" in check_subsonic().detail
    assert "hunter2" not in check_subsonic().detail
    services.set_environment(subsonic_url=f"{server_url}/elsewhere")
    assert "No Subsonic server answers" in check_subsonic().detail


def test_opensubsonic_server_gets_a_salted_token_and_returns_external_ids(services):
    server, song = services.subsonic, Song("Toto", "Africa")
    row = {"id": 7, "title": "Africa", "artist": "Toto", "musicBrainzId": song.mbid, "isrc": ["X"]}
    # This server ignores the offset, and always returns the first page.
    server.queue_response(
        200, times=9, json={"subsonic-response": {"searchResult3": {"song": [row]}}}
    )
    services.set_environment(
        subsonic_url=server.url, subsonic_user=USER, subsonic_password="sesame"
    )
    assert Destination("subsonic").among == [
        TrackRef(None, "Africa", ("Toto",), "X", mbid=song.mbid)
    ]
    assert server.requests == ["/rest/search3.view"] * 2
    form = server.forms[0]
    assert form["t"] == hashlib.md5(f"sesame{form['s']}".encode()).hexdigest()
    assert "p" not in form


AFRICA_PAGE = {"searchResult3": {"song": [{"id": 7, "title": "Africa", "artist": "Toto"}]}}
ERROR_10 = {"error": {"code": 10}}


def plan_responses(services, *responses):
    server = services.subsonic
    services.set_environment(
        subsonic_url=server.url, subsonic_user=USER, subsonic_password="sesame"
    )
    for response in responses:
        server.queue_response(200, json={"subsonic-response": response})
    return server


@pytest.mark.parametrize(
    ("responses", "expected_message"),
    [
        ([ERROR_10], "The list was not saved"),
        ([{}, ERROR_10], "The list was not saved"),
        ([{}, {"playlist": {"id": 1}}, ERROR_10], "The playlist exists on Subsonic"),
        ([{}, {}, *[ERROR_10] * 4], "accepted the playlist"),
    ],
    ids=["find", "create", "update", "find after create"],
)
def test_password_is_not_sent_after_a_token_worked(services, responses, expected_message):
    server = plan_responses(services, AFRICA_PAGE, {}, *responses)
    with pytest.raises(PlayrecError, match=expected_message):
        Destination("subsonic").save([AnswerTrack(0)], "Mix")
    assert ["p" in form for form in server.forms] == [False] * (2 + len(responses))


def test_playlist_is_looked_up_when_the_server_does_not_return_it(services):
    playlist = {"id": 1, "name": "Mix", "songCount": 1, "entry": [{"id": 7}]}
    lookup = {"playlists": {"playlist": [playlist]}}, {"playlist": playlist}
    server = plan_responses(services, AFRICA_PAGE, {}, {}, {}, *lookup, {})
    assert Destination("subsonic").save([AnswerTrack(0)], "Mix").count == 1
    assert server.forms[-1]["playlistId"] == "1"


def test_password_is_not_sent_through_an_http_proxy(services, monkeypatch):
    server = plan_responses(services, ERROR_10)
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(PlayrecError, match="only over https or to loopback"):
        Destination("subsonic")
    assert ["p" in form for form in server.forms] == [False]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://music.example.org", True),
        ("http://localhost:4533", True),
        ("http://127.0.0.2", True),
        ("http://[::1]:4533", True),
        ("http://music.example.org", False),
        ("http://192.0.2.1", False),
        ("http://127.0.0.1.example.org", False),
        ("http://localhost@example.org", False),
    ],
)
def test_only_https_and_loopback_are_confidential(monkeypatch, url, expected):
    monkeypatch.setenv("no_proxy", "*")
    assert subsonic.is_confidential(URL(url)) == expected


@pytest.mark.parametrize(
    "credit",
    [
        {"artist": "Toto with ABBA", "artists": [{"name": "Toto"}, {"name": "ABBA"}]},
        {"artist": "Toto • ABBA", "artists": []},
    ],
)
def test_song_with_several_artists_matches(services, playrec, demo_catalog, credit):
    page = {"searchResult3": {"song": [{"id": 7, "title": "Africa", **credit}]}}
    server = plan_responses(services, *[page, {}, {}, {"playlist": {"id": 1}}, {}] * 2)
    outcome = playrec("recommend", "Journey", "--save", "subsonic", db=demo_catalog)
    assert "Saved 1 song" in outcome.err
    assert Destination("subsonic").save([AnswerTrack(None, "Toto", "Africa")], "Mix").count == 1
    assert [form["songId"] for form in server.forms if "songId" in form] == ["7", "7"]
