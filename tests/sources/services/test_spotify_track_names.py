import pytest

from playrec_db.sources.references import Playlist, TrackRef
from tests.fakes import Song, build_songs, build_spotify_id

AFRICA = Song("Toto", "Africa")


async def test_track_link_needs_no_account(services, read):
    assert await read(AFRICA.link) == Playlist((TrackRef(uri=AFRICA.uri),))
    assert services.spotify.requests == services.embed.requests == []


@pytest.mark.parametrize("route", ["sign-in", "no batches", "client credentials", "embed"])
async def test_any_route_adds_names(services, read, route):
    services.spotify.add_tracks([AFRICA])
    services.spotify.has_batches = route != "no batches"
    if route == "embed":
        services.set_environment(spotify_embed=True)
    elif route == "client credentials":
        services.use_client_credentials()
    else:
        services.sign_in()
    assert await read(AFRICA.link) == Playlist((TrackRef(AFRICA.uri, "Africa", ("Toto",)),))


async def test_track_names_are_fetched_in_batches(services, read):
    services.sign_in()
    services.spotify.add_tracks(build_songs(120))
    lines = [AFRICA.link, *(song.link for song in build_songs(120))]
    lines += [
        f"spotify:episode:{build_spotify_id('talk')}",
        "https://open.spotify.com/local/A/B/C/200",
    ]
    playlist = await read("\n".join(lines))
    assert [track.title for track in playlist.tracks] == [
        None,
        *(s.title for s in build_songs(120)),
    ]
    assert playlist.notes == (
        "1 episode was skipped.",
        "1 local file was skipped.",
        "Spotify did not name 1 of the tracks, so only their ids could be matched.",
    )
    assert len(services.spotify.requests) == 3


@pytest.mark.parametrize("failure", ["quota", "expired", "slow"])
async def test_track_id_is_kept_when_name_lookup_fails(services, read, failure):
    services.spotify.add_tracks([AFRICA])
    services.sign_in(days_ago=1)
    if failure == "quota":
        services.spotify.throttle(3600, quota=True)
    elif failure == "expired":
        services.accounts.refresh_tokens.clear()
    else:
        services.spotify.delay_seconds = 5
        services.set_environment(link_timeout=0.1)
    assert (await read(AFRICA.link)).tracks == (TrackRef(uri=AFRICA.uri),)


async def test_name_lookup_keeps_existing_fields(services, reader):
    services.sign_in()
    services.spotify.add_tracks([AFRICA])
    unnamed = TrackRef(uri=AFRICA.uri, isrc="USSM19801941", features={"energy": 0.4})
    named = await reader.name_tracks(Playlist((unnamed, TrackRef(title="Words")), "Mine"))
    assert named == Playlist(
        (
            TrackRef(AFRICA.uri, "Africa", ("Toto",), "USSM19801941", {"energy": 0.4}),
            TrackRef(title="Words"),
        ),
        "Mine",
    )
