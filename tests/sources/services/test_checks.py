from playrec_db.sources.services import LinkReader, LinkSettings
from playrec_db.sources.services.providers import apple, deezer, spotify, youtube
from tests.fakes import Song, build_songs

KEYLESS_ROUTES = {"Apple Music", "Deezer", "YouTube videos"}


async def run_checks(services):
    services.spotify.add_tracks([Song("Artist", "Probe", id=spotify.PROBE_TRACK.id)])
    services.spotify.add_playlist("Probe", build_songs(1), key=spotify.PROBE_PLAYLIST.id)
    services.deezer.add("track", "Probe", build_songs(1), key=deezer.PROBE_LINK.id)
    services.apple.add(
        "artist", "Probe", build_songs(1), key=apple.PROBE_LINK.id.removeprefix("us/")
    )
    services.youtube.add_video("Probe", "Channel", key=youtube.PROBE_VIDEO)
    services.youtube.add_playlist("Probe", build_songs(1), key=youtube.PROBE_PLAYLIST)
    async with LinkReader(LinkSettings()) as reader:
        return {route.name: route for route in await reader.check_routes()}


def configure_all_routes(services, days_ago=10):
    services.sign_in(days_ago)
    services.use_client_credentials()
    services.use_keys()
    services.set_environment(spotify_embed=True, contact="operator@example.test")


def get_failures(routes):
    return {name: route.detail for name, route in routes.items() if route.ok is False}


async def test_unconfigured_route_reports_setup_advice(services):
    services.set_environment(contact=" ")
    routes = await run_checks(services)
    assert {name for name, route in routes.items() if route.ok is not None} == KEYLESS_ROUTES
    assert not get_failures(routes)
    for name in routes.keys() - KEYLESS_ROUTES:
        assert "PLAYREC_" in routes[name].detail or "spotify login" in routes[name].detail
    assert services.spotify.requests == services.embed.requests == services.lastfm.requests == []
    assert services.listenbrainz.requests == services.labs.requests == []


async def test_warns_before_sign_in_expires(services):
    for days_ago, expires_soon in [(10, False), (175, True)]:
        configure_all_routes(services, days_ago)
        routes = await run_checks(services)
        assert {name for name, route in routes.items() if not route.ok} == {"Jellyfin", "Subsonic"}
        assert ("login` now" in routes["Spotify sign-in"].detail) == expires_soon


async def test_warns_when_sign_in_lacks_saving_scopes(services):
    for scope in ("playlist-read-private", "playlist-read-private playlist-modify-private"):
        services.accounts.scope = scope
        services.sign_in()
        assert "To save lists too" in (await run_checks(services))["Spotify sign-in"].detail


async def test_sign_in_probe_requests_playlist_items(services):
    services.sign_in()
    services.spotify.queue_response(403, after=1)
    assert list(get_failures(await run_checks(services))) == ["Spotify sign-in"]
    assert "/items" in services.spotify.requests[1]


async def test_routes_fail_independently_without_leaking_keys(services):
    configure_all_routes(services, days_ago=190)
    services.accounts.refresh_tokens.clear()
    services.embed.queue_response(403)
    services.set_environment(
        lastfm_api_key="hunter2", youtube_api_key="hunter2", listenbrainz_token="hunter2"
    )
    reasons = {
        "Spotify sign-in": "has ended",
        "Spotify embed page": "HTTP 403",
        "Last.fm": "PLAYREC_LASTFM_API_KEY",
        "YouTube playlists": "PLAYREC_YOUTUBE_API_KEY",
        "ListenBrainz token": "PLAYREC_LISTENBRAINZ_TOKEN",
    }
    details = get_failures(await run_checks(services))
    assert details.keys() == reasons.keys()
    assert all(reasons[name] in details[name] for name in reasons)
    assert "hunter2" not in str(details)
