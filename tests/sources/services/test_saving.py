"""Saving to Spotify and ListenBrainz, and the links that play a list."""

import asyncio
from dataclasses import dataclass

import pytest
from yarl import URL

from playrec_db.errors import PlayrecError
from playrec_db.sources.services import Destination, build_song_url, get_song_services
from playrec_db.sources.services.providers.spotify.login import SCOPES
from tests.fakes import Song, build_songs

CREATE_PATHS = {"spotify": "/me/playlists", "listenbrainz": "/playlist/create"}


@dataclass
class AnswerTrack:
    artist: str | None
    title: str | None
    uri: str | None = None
    mbid: str | None = None
    isrc: str | None = None


def build_tracks(rows):
    return [AnswerTrack(song.artist, song.title, song.uri, song.mbid) for song in rows]


def get_mbids(playlist):
    return [row.mbid if isinstance(row, Song) else row for row in playlist.rows]


@pytest.fixture(autouse=True)
def accounts(services):
    services.sign_in()
    services.use_keys()
    services.spotify.add_tracks(build_songs(230))


@pytest.mark.parametrize("service", CREATE_PATHS)
async def test_saves_all_songs_in_order_as_private(services, reader, service):
    saved = await reader.save(service, build_tracks(build_songs(230)), " Road\ntrip ")
    [playlist] = getattr(services, service).saved
    assert (playlist.name, playlist.public) == ("Road trip", False)
    assert get_mbids(playlist) == [song.mbid for song in build_songs(230)]
    assert (saved.count, saved.missing) == (230, ())
    assert "/playlist/" in saved.url


@pytest.mark.parametrize("service", CREATE_PATHS)
async def test_saving_is_idempotent_per_list(services, reader, service):
    first, second = await asyncio.gather(
        *(reader.save(service, build_tracks(build_songs(5)), "Mix") for _ in range(2))
    )
    assert (
        Destination(service).save(build_tracks(build_songs(5)), "Mix").url
        == first.url
        == second.url
    )
    await reader.save(service, build_tracks(build_songs(6)), "Mix", public=True)
    saved = getattr(services, service).saved
    assert [(len(playlist.rows), playlist.public) for playlist in saved] == [(5, False), (6, True)]


@pytest.mark.parametrize(("service", "path_suffix"), [*CREATE_PATHS.items(), ("spotify", "/items")])
async def test_lost_response_creates_no_duplicates(services, reader, service, path_suffix):
    getattr(services, service).drop_response(path_suffix)
    await reader.save(service, build_tracks(build_songs(130)), "Mix")
    [playlist] = getattr(services, service).saved
    assert get_mbids(playlist) == [song.mbid for song in build_songs(130)]


async def test_interrupted_save_is_completed_by_a_retry(services, reader):
    services.spotify.queue_response(500, after=6, times=7)
    with pytest.raises(PlayrecError, match="save it again, which makes no second playlist"):
        await reader.save("spotify", build_tracks(build_songs(130)), "Mix")
    assert len(services.spotify.saved[0].rows) == 100
    await reader.save("spotify", build_tracks(build_songs(130)), "Mix")
    assert [get_mbids(playlist) for playlist in services.spotify.saved] == [
        [song.mbid for song in build_songs(130)]
    ]


async def test_create_request_is_not_resent_after_a_timeout(services, reader):
    services.listenbrainz.queue_response(504, after=2)
    with pytest.raises(PlayrecError, match="HTTP 504"):
        await reader.save("listenbrainz", build_tracks(build_songs(3)), "Mix")
    assert sum("create" in path for path in services.listenbrainz.requests) == 1


@pytest.mark.parametrize("has_library_endpoint", [True, False])
async def test_playlist_limit_removes_only_the_oldest_temporary_playlists(
    services, reader, has_library_endpoint
):
    spotify = services.spotify
    spotify.has_library_endpoint = has_library_endpoint
    await reader.save("spotify", build_tracks(build_songs(1)), "The operator's own")
    await reader.save("spotify", build_tracks(build_songs(1)), "Followed", max_playlists=2)
    spotify.saved[-1].owner = "another operator"
    for title in "ABCD":
        await reader.save("spotify", build_tracks(build_songs(1)), title, max_playlists=2)
        spotify.library.reverse()  # Users can reorder their library.
    assert {playlist.name for playlist in spotify.saved} == {
        "The operator's own",
        "Followed",
        "C",
        "D",
    }


async def test_login_scopes_allow_creating_and_removing_public_playlists(services, reader):
    assert all(scope.startswith("playlist-") for scope in SCOPES)
    services.accounts.scope = " ".join(SCOPES)
    for title in "AB":
        await reader.save(
            "spotify", build_tracks(build_songs(1)), title, public=True, max_playlists=1
        )
    assert [(playlist.name, playlist.public) for playlist in services.spotify.saved] == [
        ("B", True)
    ]


async def test_spotify_ids_come_from_labs_before_a_search(services, reader):
    by_mbid, by_names = services.labs.songs = [Song("Toto", "Africa"), Song("Toto", "Rosanna")]
    by_isrc, by_search = Song("Muse", "Uprising", isrc="GBAHT0900320"), Song("Blur", "Song 2")
    services.spotify.add_tracks([by_isrc, Song("Blur", "Parklife")])
    services.spotify.add_tracks([Song("Blur", "Song 2 - Radio Edit"), by_search])
    unknown = AnswerTrack("Blur", "Unreleased")
    tracks = [
        AnswerTrack("TOTO", "Afrika", mbid=by_mbid.mbid),
        AnswerTrack("Toto", "Rosanna - 2018 Remaster"),
        unknown,
        AnswerTrack(None, None, isrc=by_isrc.isrc),
        AnswerTrack("blur", "Song 2"),
    ]
    saved = await reader.save("spotify", tracks, "Mix")
    assert [row.id for row in services.spotify.saved[0].rows] == [
        song.id for song in (by_mbid, by_names, by_isrc, by_search)
    ]
    assert saved.missing == (unknown,)
    assert sum("search" in path for path in services.spotify.requests) == 3


async def test_saving_falls_back_to_search_when_labs_fails(services, reader):
    services.labs.queue_response(404, times=9)
    await reader.save("spotify", [AnswerTrack("Artist 1", "Song 1")], "Mix")
    assert get_mbids(services.spotify.saved[0]) == [build_songs(2)[1].mbid]


async def test_retry_adds_songs_missed_during_a_labs_outage(services, reader):
    known, named = services.labs.songs = build_songs(2)
    tracks = [*build_tracks([known]), AnswerTrack(named.artist, named.title)]
    services.labs.queue_response(404)
    assert [(await reader.save("listenbrainz", tracks, "Mix")).count for _ in range(2)] == [1, 2]
    assert [playlist.rows for playlist in services.listenbrainz.saved] == [[known.mbid, named.mbid]]


async def test_save_errors_give_advice_and_create_no_playlist(services, reader):
    with pytest.raises(PlayrecError, match="None of the songs was found on ListenBrainz"):
        await reader.save("listenbrainz", [AnswerTrack("Nobody", "Nothing")], "Mix")
    with pytest.raises(PlayrecError, match="listenbrainz, spotify, subsonic; got 'deezer'"):
        Destination("deezer")
    services.accounts.scope = "playlist-read-private"
    with pytest.raises(PlayrecError, match=r"does not allow that yet.*spotify login"):
        await reader.save("spotify", build_tracks(build_songs(1)), "Mix")
    services.token_file.unlink()
    services.set_environment(listenbrainz_token=" ")
    expected_advice = {
        "spotify": "spotify login",
        "listenbrainz": "_TOKEN",
        "subsonic": "_SUBSONIC_URL",
    }
    for service, advice in expected_advice.items():
        with pytest.raises(PlayrecError, match=advice):
            Destination(service)
    assert services.spotify.saved == services.listenbrainz.saved == []


async def test_player_url_combines_catalog_and_labs_mbids(services, reader):
    known, featured = Song("Toto", "Africa"), Song("Drake feat. Rihanna", "Take Care")
    services.labs.songs = [featured]
    tracks = [
        AnswerTrack("Drake", "Take Care (feat. Rihanna)"),
        AnswerTrack("A", "B"),
        *build_tracks([known]),
    ]
    url = URL(await reader.build_player_url(tracks, "R&B (#1)"))
    assert dict(url.query) == {
        "recording_mbids": f"{featured.mbid},{known.mbid}",
        "name": "R&B (#1)",
        "desc": "2 of the list's 3 songs",
    }
    services.labs.queue_response(404)
    assert URL(await reader.build_player_url(tracks)).query["recording_mbids"] == known.mbid
    with pytest.raises(PlayrecError, match="knows none of these songs"):
        await reader.build_player_url(tracks[1:2])


async def test_player_url_is_limited_to_50_songs(services, reader):
    url = URL(await reader.build_player_url(build_tracks(build_songs(80))))
    assert url.query["recording_mbids"].split(",") == [song.mbid for song in build_songs(50)]
    assert services.labs.requests == []


def test_song_url_targets_the_selected_service():
    song = AnswerTrack("AC/DC", "T.N.T. (Live?) #1")
    words = "AC%20DC%20T.N.T.%20%28Live%3F%29%20%231"
    assert {service: build_song_url(service, song) for service in get_song_services()} == {
        "apple": f"https://music.apple.com/search?term={words}",
        "deezer": f"https://www.deezer.com/search/{words}",
        "spotify": f"https://open.spotify.com/search/{words}",
        "youtube": f"https://music.youtube.com/search?q={words}",
    }
    assert build_song_url("spotify", build_tracks(build_songs(1))[0]) == build_songs(1)[0].link
