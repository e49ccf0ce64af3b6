"""Deezer links, through its public API. Its tracks are identified by name and ISRC."""

import re

import msgspec
from yarl import URL

from playrec_db.sources.http.client import (
    HttpClient,
    HttpResponse,
    RetryAfter,
    ServiceError,
    Session,
)
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.sources.services.notes import build_truncation_notes
from playrec_db.sources.services.protocol import (
    CommonSettings,
    Link,
    LinksSongs,
    Probe,
    Reads,
    Song,
    build_search_query,
)
from playrec_db.sources.services.short_links import ShortLinkClient

PAGE_SIZE = 100
TOP_TRACK_COUNT = 10
# Deezer reports errors with HTTP 200 and one of these codes.
QUOTA, NO_PERMISSION, BUSY, NO_DATA = 4, 200, 700, 800
# It allows 50 requests in any such window, and sends no Retry-After.
QUOTA_WINDOW_SECONDS = 5
SHORT_HOST = "link.deezer.com"
# Deezer's older short links, reported dead since Google closed the service behind them.
RETIRED_HOSTS = ("deezer.page.link", "dzr.page.link")
# The track that Deezer's own reference uses as its example.
PROBE_LINK = Link("Deezer", "track", "3135556")

_PATH = re.compile(
    r"(?:/[a-z]{2}(?:-[a-z]{2})?)?/(playlist|album|artist|track|episode|show)/(-?[0-9]{1,20})(?:/.*)?",
    re.I | re.A,
)


class Settings(CommonSettings):
    deezer_api_url: str = "https://api.deezer.com"


class _Error(msgspec.Struct):
    code: int = 0


class _ErrorBody(msgspec.Struct):
    error: _Error | None = None


class _Entity(msgspec.Struct):
    title: str | None = None
    name: str | None = None
    isrc: str | None = None
    artist: "_Entity | None" = None

    def to_track_ref(self) -> TrackRef:
        artists = (self.artist.name,) if self.artist and self.artist.name else ()
        return TrackRef(title=self.title, artists=artists, isrc=self.isrc or None)


class _Page(msgspec.Struct):
    data: list[_Entity]
    total: int = 0
    next: str | None = None


class _ApiClient(HttpClient):
    def parse_retry_after(self, response: HttpResponse) -> RetryAfter | None:
        if self._get_error_code(response) == QUOTA:
            return RetryAfter(QUOTA_WINDOW_SECONDS, "Deezer is limiting requests")
        return super().parse_retry_after(response)

    def is_transient_failure(self, response: HttpResponse) -> bool:
        return self._get_error_code(response) == BUSY or super().is_transient_failure(response)

    def get_error(self, response: HttpResponse) -> ServiceError | None:
        if (code := self._get_error_code(response)) is None:
            return super().get_error(response)
        if code in (NO_PERMISSION, NO_DATA):
            return self.build_not_found_error()
        return ServiceError(f"Deezer answered with an error (code {code})")

    def _get_error_code(self, response: HttpResponse) -> int | None:
        error = (
            self.decode_json(response.body, _ErrorBody).error if response.status == 200 else None
        )
        return error.code if error else None


class Deezer(Reads, LinksSongs):
    """Reads Deezer links, and builds search URLs."""

    name = "Deezer"
    settings = Settings
    domains = ("deezer.com", *RETIRED_HOSTS)
    kinds = ("playlist", "album", "artist", "track")

    def __init__(self, session: Session, settings: Settings) -> None:
        self._api = _ApiClient(session, self.name, settings.deezer_api_url)
        self._short_links = ShortLinkClient(
            session, self.name, (SHORT_HOST, *RETIRED_HOSTS), settings
        )
        self._base_url = URL(settings.deezer_api_url)
        self._max_tracks = settings.link_max_tracks

    @staticmethod
    def parse_url(host: str, path: str, query: str) -> tuple[str, str] | None:
        if host in (SHORT_HOST, *RETIRED_HOSTS):
            return ShortLinkClient.parse_url(host, path)
        match = _PATH.fullmatch(path.rstrip("_"))
        return (match[1].lower(), match[2]) if match else None

    @staticmethod
    def build_song_url(song: Song) -> str:
        return f"https://www.deezer.com/search/{build_search_query(song)}"

    def get_probes(self) -> list[Probe]:
        detail = "It reads public playlists, albums, artists and tracks."
        return [Probe("Deezer", detail, lambda: self.read(PROBE_LINK, allow_private=False))]

    def get_fallback_advice(self, link: Link) -> str:
        if link.id.startswith(RETIRED_HOSTS):
            return "share it from Deezer again, since links of that older kind no longer work"
        return super().get_fallback_advice(link)

    async def expand_link(self, link: Link) -> Link:
        return await self._short_links.expand_link(link)

    async def read(self, link: Link, allow_private: bool) -> Playlist:
        url = self._base_url / link.kind / link.id
        metadata = await self._api.fetch_json(url, _Entity)
        if link.kind == "track":
            return Playlist((metadata.to_track_ref(),))
        if link.kind == "artist":
            top_tracks = await self._api.fetch_json(url / "top" % {"limit": TOP_TRACK_COUNT}, _Page)
            return Playlist(tuple(row.to_track_ref() for row in top_tracks.data), metadata.name)

        page = await self._api.fetch_json(url / "tracks" % {"limit": PAGE_SIZE}, _Page)
        rows = page.data
        # Region-blocked tracks are omitted, so a page may be short or empty.
        while page.next and len(rows) < self._max_tracks:
            page = await self._api.fetch_json(self._api.resolve_url(url, page.next), _Page)
            rows += page.data
        tracks = tuple(row.to_track_ref() for row in rows[: self._max_tracks])
        is_truncated = len(rows) >= self._max_tracks
        return Playlist(
            tracks,
            metadata.title,
            build_truncation_notes(len(tracks), page.total if is_truncated else 0),
        )
