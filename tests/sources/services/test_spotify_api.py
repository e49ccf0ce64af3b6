import pytest

from playrec_db.errors import PlayrecError
from playrec_db.sources.references import TrackRef
from playrec_db.sources.services import find_links
from tests.fakes import EPISODE, UNAVAILABLE, Song, build_songs, build_spotify_id
from tests.sources.services.operator_reader import read_link


@pytest.fixture
def spotify(services):
    services.sign_in()
    return services.spotify


def get_uris(tracks):
    return [track.uri for track in tracks]


@pytest.mark.parametrize("row_key", ["item", "track"])
@pytest.mark.parametrize("length", [1, 50, 51, 230])
async def test_playlist_is_read_in_full_and_in_order(spotify, read, row_key, length):
    spotify.row_key = row_key
    playlist = await read(spotify.add_playlist("Road trip", build_songs(length)))
    assert (playlist.title, playlist.notes) == ("Road trip", ())
    assert get_uris(playlist.tracks) == get_uris(build_songs(length))


async def test_non_track_rows_are_skipped_and_counted(spotify, read):
    song = Song("Tyler, The Creator", "See You Again", guests=("Kali Uchis",), isrc="USQX91701275")
    rows = [EPISODE, song, UNAVAILABLE, EPISODE]
    rows += [Song("Toto", "Africa", local=True), Song("", "track01", local=True)]
    playlist = await read(spotify.add_playlist("Mix", rows))
    assert playlist.tracks == (
        TrackRef(song.uri, "See You Again", ("Tyler, The Creator", "Kali Uchis"), "USQX91701275"),
        TrackRef(None, "Africa", ("Toto",)),
    )
    assert playlist.notes == (
        "2 episodes were skipped.",
        "1 unavailable track was skipped.",
        "1 untagged local file was skipped.",
    )


async def test_long_playlist_is_truncated_with_a_note(services, spotify, read):
    services.set_environment(link_max_tracks=70)
    playlist = await read(spotify.add_playlist("Everything", build_songs(1200)))
    assert len(playlist.tracks) == 70
    assert playlist.notes == ("Only the first 70 of 1,200 tracks were read.",)
    assert len(spotify.requests) == 3


async def test_reads_all_pages_of_an_album(spotify, read):
    playlist = await read(spotify.add_album("Box set", build_songs(60)))
    assert (playlist.title, get_uris(playlist.tracks)) == ("Box set", get_uris(build_songs(60)))


@pytest.mark.parametrize("has_top_tracks", [True, False])
async def test_artist_link_excludes_similarly_named_artists(spotify, read, has_top_tracks):
    spotify.has_top_tracks = has_top_tracks
    spotify.add_tracks([Song("Toto Cutugno", "L'italiano")])
    playlist = await read(spotify.add_artist("Toto", [Song("Toto", "Africa")]))
    assert list(map(str, playlist.tracks)) == ["Toto - Africa"]


async def test_multiple_links_are_concatenated(spotify, read):
    first, second, third = build_songs(3)
    spotify.add_tracks([second])
    links = spotify.add_playlist("A", [first]), second.uri, spotify.add_album("B", [third])
    playlist = await read(" ".join(links))
    assert (playlist.title, get_uris(playlist.tracks)) == (None, get_uris(build_songs(3)))


@pytest.mark.parametrize("embed", [True, False])
async def test_private_playlist_is_rejected_by_default(services, spotify, read, embed):
    services.set_environment(spotify_embed=embed)
    link = spotify.add_playlist("Diary", build_songs(3), public=False)
    for text in (link, services.short_links.add(link)):
        with pytest.raises(PlayrecError, match="is private; make it public") as failure:
            await read(text)
        assert "Diary" not in str(failure.value)
    assert not any("items" in path for path in spotify.requests)


async def test_unknown_visibility_playlist_is_not_read_with_the_user_token(services, spotify, read):
    link = spotify.add_playlist("Diary", build_songs(3), public=None)
    with pytest.raises(PlayrecError, match="does not say that the playlist is public"):
        await read(link)
    services.set_environment(spotify_embed=True)
    assert "embed page" in (await read(link)).notes[0]
    assert not any("items" in path for path in spotify.requests)
    assert read_link(link).notes == ()


async def test_exhausted_quota_blocks_only_its_endpoint(spotify, reader):
    links = spotify.add_album("IV", build_songs(3)), spotify.add_playlist("Mix", build_songs(3))
    album, playlist = find_links(" ".join(links))
    spotify.exhausted_endpoints = {"albums"}
    with pytest.raises(PlayrecError, match="quota is used up"):
        await reader.read(album)
    assert (await reader.read(playlist)).title == "Mix"


def test_operator_may_read_a_private_playlist(spotify):
    assert len(read_link(spotify.add_playlist("Diary", build_songs(3), public=False)).tracks) == 3


async def test_errors_state_the_cause(spotify, read):
    reasons = {
        spotify.add_playlist(
            "Hits", build_songs(3), by_spotify=True
        ): "makes itself.*; instead, select",
        spotify.add_playlist("Talk", [EPISODE]): "has no songs",
        f"spotify:playlist:{build_spotify_id('gone')}": "private, deleted or mistyped; instead",
        f"spotify:episode:{build_spotify_id('talk')}": "playlist, album, artist or track",
        "https://open.spotify.com/playlist/cutoff": "copy one from its Share menu",
        "https://music.example.test/playlist/1": "Only Apple Music, Deezer, .* and YouTube links",
        f"spotify:album:{build_spotify_id('any')} " * 51: "more than 50 links",
    }
    for text, reason in reasons.items():
        with pytest.raises(PlayrecError, match=reason):
            await read(text)


async def test_http_403_error_explains_app_requirements(spotify, read):
    spotify.queue_response(403, body=b"The user is not registered for this application")
    with pytest.raises(PlayrecError, match="needs Premium"):
        await read(spotify.add_playlist("Mix", build_songs(3)))


async def test_short_rate_limit_and_transient_failure_are_retried(spotify, read):
    spotify.throttle(1, after=2)
    spotify.queue_response(502)
    assert len((await read(spotify.add_playlist("Mix", build_songs(120)))).tracks) == 120


@pytest.mark.parametrize(
    ("seconds", "quota", "reason"),
    [(600, False, "limiting requests for about 10 min"), (36000, True, "used up .* 10 hours")],
)
async def test_long_retry_after_fails_fast_without_more_requests(
    spotify, reader, seconds, quota, reason
):
    [link] = find_links(spotify.add_playlist("Mix", build_songs(3)))
    spotify.throttle(seconds, quota=quota)
    for _ in range(3):
        with pytest.raises(PlayrecError, match=reason):
            await reader.read(link)
    assert len(spotify.requests) == 1


async def test_persistent_page_failure_fails_the_read(spotify, read):
    spotify.queue_response(503, after=2, times=3)
    with pytest.raises(PlayrecError, match="HTTP 503"):
        await read(spotify.add_playlist("Mix", build_songs(120)))


async def test_parses_recorded_responses(spotify, read, sample_data):
    link = spotify.add_playlist("Mix", [])
    spotify.queue_response(
        200, after=1, body=(sample_data / "shapes/api-playlist-items.json").read_bytes()
    )
    playlist = await read(link)
    assert playlist.tracks
    assert all(track.uri and track.title and track.artists for track in playlist.tracks)

    episodes = sample_data / "shapes/api-playlist-items-with-episodes.json"
    spotify.queue_response(200, after=1, body=episodes.read_bytes())
    assert "episodes were skipped" in (await read(link)).notes[0]
