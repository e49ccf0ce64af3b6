"""Spotify: link parsing, reading through a chain of fallback routes, and saving."""

import re
import time
from contextlib import suppress
from datetime import date

from playrec_db.sources.http.client import ServiceError, Session
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.sources.services.labs import LabsClient
from playrec_db.sources.services.protocol import (
    FALLBACK_ADVICE,
    Link,
    LinksSongs,
    Probe,
    Reads,
    Song,
    build_search_query,
)
from playrec_db.sources.services.providers.spotify.api import SpotifyApi, SpotifyClient
from playrec_db.sources.services.providers.spotify.embed import SpotifyEmbed
from playrec_db.sources.services.providers.spotify.saving import SpotifySaving
from playrec_db.sources.services.providers.spotify.settings import Settings
from playrec_db.sources.services.providers.spotify.tokens import (
    LOGIN_ADVICE,
    SAVING_SCOPES,
    SIGN_IN_LIFETIME_SECONDS,
    AccountsClient,
    AppTokens,
    UserTokens,
)
from playrec_db.sources.services.providers.spotify.track_names import TRACK_URI_PREFIX, name_tracks
from playrec_db.sources.services.short_links import ShortLinkClient

SHORT_HOSTS = ("spotify.link", "spotify.app.link", "open.spotify.com")
# Track names are optional, so the timeout is short.
NAME_LOOKUP_TIMEOUT_SECONDS = 8
RENEWAL_WARNING_SECONDS = 14 * 24 * 3600
# The examples in Spotify's own reference.
PROBE_TRACK = Link("Spotify", "track", "11dFghVXANMlKmJXsNCbNl")
PROBE_PLAYLIST = Link("Spotify", "playlist", "3cEYpjA9oz9GiPac4AsH4n")

_PATH = re.compile(
    r"(?:/intl-[\w-]+)?(?:/embed)?(?:/user/[^/]+)?"
    r"/(playlist|album|artist|track|episode|show|audiobook)/([0-9A-Za-z]{22})(?:/.*)?",
    re.I | re.A,
)
_TRACK_URI = re.compile(TRACK_URI_PREFIX + r"([0-9A-Za-z]{22})")


class Spotify(Reads, SpotifySaving, LinksSongs):
    """Reads Spotify links, saves playlists, and builds track URLs."""

    name = "Spotify"
    settings = Settings
    domains = ("spotify.com", "spotify.link", "spotify.app.link")
    kinds = ("playlist", "album", "artist", "track")
    offline_kinds = ("track",)

    def __init__(self, session: Session, settings: Settings) -> None:
        accounts, client = AccountsClient(session, settings), SpotifyClient(session, settings)
        self._user_tokens = UserTokens(accounts, settings)
        self._user_api = SpotifyApi(client, self._user_tokens, settings)
        self._app_api = SpotifyApi(client, AppTokens(accounts, settings), settings)
        self._embed = SpotifyEmbed(session, settings)
        self._short_links = ShortLinkClient(session, self.name, SHORT_HOSTS, settings)
        self._labs = LabsClient(session, settings)
        self._name_lookup_timeout = min(NAME_LOOKUP_TIMEOUT_SECONDS, settings.link_timeout)

    @staticmethod
    def parse_url(host: str, path: str, query: str) -> tuple[str, str] | None:
        if host in SHORT_HOSTS and (host.endswith(".link") or path.startswith("/s/")):
            return ShortLinkClient.parse_url(host, path)
        # A trailing underscore is Markdown here, though it is valid in a short link's code.
        if match := _PATH.fullmatch(path.rstrip("_")):
            return match[1].lower(), match[2]
        return ("local", "") if path.startswith("/local/") else None

    @staticmethod
    def build_song_url(song: Song) -> str:
        if match := _TRACK_URI.fullmatch(song.uri or ""):
            return f"https://open.spotify.com/track/{match[1]}"
        return f"https://open.spotify.com/search/{build_search_query(song)}"

    async def close(self) -> None:
        await self._user_tokens.wait_for_renewal()

    async def expand_link(self, link: Link) -> Link:
        return await self._short_links.expand_link(link)

    async def read(self, link: Link, allow_private: bool) -> Playlist:
        if link.kind == "track":
            return Playlist((TrackRef(uri=TRACK_URI_PREFIX + link.id),))
        return await self._read_with_fallback(link, allow_private)

    async def name_tracks(self, playlist: Playlist) -> Playlist:
        async def read_track(track_id: str) -> Playlist:
            return await self._read_with_fallback(Link(self.name, "track", track_id), False)

        if not (self._configured_apis or self._embed.is_configured):
            return playlist
        return await name_tracks(
            playlist, self._configured_apis, read_track, self._name_lookup_timeout
        )

    def get_fallback_advice(self, link: Link) -> str:
        if link.kind == "short":
            return super().get_fallback_advice(link)
        return (
            "select the tracks in Spotify's desktop app and paste their links, "
            f"or {FALLBACK_ADVICE}"
        )

    def get_probes(self) -> list[Probe]:
        def build_probe(
            name: str, route: SpotifyApi | SpotifyEmbed, link: Link, detail: str, advice: str
        ) -> Probe:
            setup_advice = None if route.is_configured else advice
            return Probe(f"Spotify {name}", detail, lambda: route.read(link, False), setup_advice)

        return [
            build_probe(
                "sign-in",
                self._user_api,
                PROBE_PLAYLIST,
                self._describe_sign_in(),
                "Not signed in. To read and save Spotify playlists, run `playrec spotify login`",
            ),
            build_probe(
                "client credentials",
                self._app_api,
                PROBE_TRACK,
                "They read albums, artists and tracks. Playlists may need the sign-in.",
                "Optional: set PLAYREC_SPOTIFY_CLIENT_ID and PLAYREC_SPOTIFY_CLIENT_SECRET",
            ),
            build_probe(
                "embed page",
                self._embed,
                PROBE_PLAYLIST,
                "It reads public lists, Spotify's own too, up to 100 tracks.",
                "PLAYREC_SPOTIFY_EMBED=true turns it on, but Spotify's terms bar scraping",
            ),
        ]

    @property
    def _configured_apis(self) -> list[SpotifyApi]:
        return [api for api in (self._user_api, self._app_api) if api.is_configured]

    async def _read_with_fallback(self, link: Link, allow_private: bool) -> Playlist:
        """Read `link` by the first route that succeeds; if all fail, raise the first error."""
        routes: list[SpotifyApi | SpotifyEmbed] = [self._user_api, self._app_api, self._embed]
        failures = []
        for route in routes:
            try:
                if route.is_configured:
                    return await route.read(link, allow_private)
            except ServiceError as failure:
                failures.append(failure)
        raise next(
            iter(failures), ServiceError(f"playrec is not signed in to Spotify ({LOGIN_ADVICE})")
        )

    def _describe_sign_in(self) -> str:
        detail = "It reads other people's playlists."
        with suppress(ServiceError):
            if sign_in := self._user_tokens.file.read():
                expires_at = sign_in.signed_in_at + SIGN_IN_LIFETIME_SECONDS
                detail += f" It ends around {date.fromtimestamp(expires_at)}"
                if expires_at - time.time() < RENEWAL_WARNING_SECONDS:
                    detail += ": run `playrec spotify login` now"
                elif not set(SAVING_SCOPES) <= set(sign_in.scope.split()):
                    detail += ". To save lists too, run `playrec spotify login` again"
                detail += "."
        return detail
