"""The default route for Spotify links: the official Web API."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import msgspec
from yarl import URL

from playrec_db.errors import PlayrecError
from playrec_db.sources.http.client import (
    HttpClient,
    HttpResponse,
    RetryAfter,
    ServiceError,
    Session,
)
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.sources.services.notes import build_skip_notes, build_truncation_notes
from playrec_db.sources.services.protocol import Link
from playrec_db.sources.services.providers.spotify.settings import Settings
from playrec_db.sources.services.providers.spotify.tokens import LOGIN_ADVICE, AppTokens, UserTokens

PAGE_SIZE = 50
SEARCH_SIZE = 10
ID_LENGTH = 22
QUOTA_EXHAUSTED_MESSAGE = "The operator's Spotify quota is used up"
EDITORIAL_ID_PREFIX = "37i9dQZ"

T = TypeVar("T")


class AccessDeniedError(ServiceError):
    """Spotify is available, but denies these credentials access to the resource."""


class _Named(msgspec.Struct):
    name: str | None = None
    id: str | None = None
    public: bool | None = None


class _Track(msgspec.Struct):
    type: str = "track"
    id: str | None = None
    name: str | None = None
    artists: list[_Named] | None = None
    external_ids: dict[str, str | None] | None = None

    def to_track_ref(self) -> TrackRef:
        """Convert to a TrackRef. A local file has no id, but may still match by name."""
        return TrackRef(
            uri=f"spotify:track:{self.id}" if self.id else None,
            title=self.name or None,
            artists=tuple(artist.name for artist in self.artists or () if artist.name),
            isrc=(self.external_ids or {}).get("isrc"),
        )


class _Row(msgspec.Struct):
    item: _Track | None = None
    # The name of `item` in responses to apps created before 2026.
    track: _Track | None = None


class Page(msgspec.Struct, Generic[T]):
    """One page of a paginated response."""

    items: list[T | None]
    total: int = 0
    next: str | None = None


class _Tracks(msgspec.Struct):
    tracks: list[_Track | None]


class _SearchResult(msgspec.Struct):
    tracks: Page[_Track]


class SpotifyClient(HttpClient):
    """The client that all credentials share, since Spotify's rate limit is per app."""

    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__(session, "Spotify", settings.spotify_api_url)

    def parse_retry_after(self, response: HttpResponse) -> RetryAfter | None:
        retry_after = super().parse_retry_after(response)
        if retry_after and b"QUOTA_EXCEEDED" in response.body:
            return RetryAfter(max(retry_after.seconds, 60), QUOTA_EXHAUSTED_MESSAGE, is_quota=True)
        return retry_after

    def get_quota_group(self, url: URL) -> str:
        """Return the endpoint of `url`, since Spotify does not document shared quotas."""
        return "/".join(part for part in url.parts if len(part) != ID_LENGTH)


class SpotifyApi:
    """The Web API, authorized by `tokens`."""

    def __init__(
        self, client: SpotifyClient, tokens: UserTokens | AppTokens, settings: Settings
    ) -> None:
        self._client = client
        self._tokens = tokens
        self.base_url = URL(settings.spotify_api_url)
        self._max_tracks = settings.link_max_tracks

    @property
    def is_configured(self) -> bool:
        return self._tokens.is_configured

    async def read(self, link: Link, allow_private: bool) -> Playlist:
        """Fetch the tracks of `link`. A private playlist requires `allow_private`."""
        url = self.base_url / f"{link.kind}s" / link.id
        if link.kind == "playlist":
            return await self._read_playlist(url, allow_private)
        if link.kind == "track":
            return _build_playlist([await self.fetch_json(url, _Track)])
        metadata = await self.fetch_json(url, _Named)
        if link.kind == "artist":
            return _build_playlist(await self._fetch_top_tracks(url, metadata), metadata.name)
        tracks, total_count = await self.fetch_pages(url / "tracks", Page[_Track])
        return _build_playlist(tracks, metadata.name, total_count)

    async def fetch_tracks(self, ids: Sequence[str]) -> list[TrackRef | None]:
        """Fetch up to PAGE_SIZE tracks by `ids`, in order, with None for an unknown id."""
        body = await self.fetch_json(self.base_url / "tracks" % {"ids": ",".join(ids)}, _Tracks)
        return [track.to_track_ref() if track else None for track in body.tracks]

    async def _read_playlist(self, url: URL, allow_private: bool) -> Playlist:
        metadata = await self.fetch_json(url % {"fields": "name,public"}, _Named)
        # The operator's sign-in sees the operator's private playlists; a member must not.
        if metadata.public is False and not allow_private:
            raise PlayrecError(
                "That playlist is private; make it public and add it to your Spotify profile, "
                "or paste its tracks' links."
            )
        if metadata.public is None and not allow_private:
            raise AccessDeniedError("Spotify does not say that the playlist is public")
        rows, total_count = await self.fetch_pages(url / "items", Page[_Row])
        tracks = [row.item or row.track if row else None for row in rows]
        return _build_playlist(tracks, metadata.name, total_count)

    async def _fetch_top_tracks(self, url: URL, artist: _Named) -> list[_Track | None]:
        try:
            return (await self.fetch_json(url / "top-tracks", _Tracks)).tracks
        except AccessDeniedError:
            # Personal apps lost this endpoint in February 2026, and kept search.
            return [
                track
                for track in await self.search_tracks(f'artist:"{artist.name}"')
                if artist.id in (credited.id for credited in track.artists or ())
            ]

    async def search_tracks(self, search_query: str) -> list[_Track]:
        """Return the first SEARCH_SIZE tracks that match `search_query`."""
        query = {"q": search_query, "type": "track", "limit": str(SEARCH_SIZE)}
        body = await self.fetch_json(self.base_url / "search" % query, _SearchResult)
        return [track for track in body.tracks.items if track]

    async def fetch_pages(
        self, url: URL, response_type: type[Page[T]]
    ) -> tuple[list[T | None], int]:
        """Fetch up to link_max_tracks rows of `url`, and the total count if truncated, or 0."""
        page = await self.fetch_json(url % {"limit": PAGE_SIZE}, response_type)
        rows = page.items
        while page.next and page.items and len(rows) < self._max_tracks:
            page = await self.fetch_json(self._client.resolve_url(url, page.next), response_type)
            rows += page.items
        return rows[: self._max_tracks], page.total if len(rows) >= self._max_tracks else 0

    async def fetch_json(self, url: URL, response_type: type[T], **request_options: Any) -> T:
        """Fetch `url` as `response_type`, renewing a rejected access token once."""

        async def send_request(token: str) -> HttpResponse:
            headers = {"Authorization": f"Bearer {token}"}
            return await self._client.fetch(url, headers=headers, **request_options)

        token = await self._tokens.get_token()
        response = await send_request(token)
        if response.status == 401 and b"user authentication required" not in response.body:
            response = await send_request(await self._tokens.get_token(rejected_token=token))
        if response.status in (200, 201):
            return self._client.decode_json(response.body or b"null", response_type)
        if response.status == 403 and b"scope" in response.body:
            raise AccessDeniedError(
                f"The Spotify sign-in does not allow that yet ({LOGIN_ADVICE} again)"
            )
        raise self._build_error(url, response.status)

    def _build_error(self, url: URL, status: int) -> ServiceError:
        if status == 401:
            return AccessDeniedError(f"Spotify shows that only after a sign-in ({LOGIN_ADVICE})")
        if status == 403:
            return AccessDeniedError(
                "Spotify denies the operator's app access to that (the app's owner needs Premium, "
                "and the signed-in account must be among its users)"
            )
        if status == 404 and f"playlists/{EDITORIAL_ID_PREFIX}" in url.path:
            return AccessDeniedError(
                "Spotify keeps the playlists that it makes itself out of its API "
                "(the operator can set PLAYREC_SPOTIFY_EMBED)"
            )
        if status in (400, 404):
            return AccessDeniedError(str(self._client.build_not_found_error()))
        return self._client.build_status_error(status)


def _build_playlist(
    rows: Sequence[_Track | None], title: str | None = None, total_count: int = 0
) -> Playlist:
    tracks, skipped = [], []
    for row in rows:
        if row and row.type != "track":
            skipped.append("episode")
        elif row and (row.id or row.to_track_ref().artists):
            tracks.append(row.to_track_ref())
        else:
            skipped.append("untagged local file" if row else "unavailable track")
    return Playlist(
        tuple(tracks),
        title,
        build_skip_notes(skipped) + build_truncation_notes(len(rows), total_count),
    )
