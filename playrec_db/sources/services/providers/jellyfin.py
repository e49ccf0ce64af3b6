"""Self-hosted Jellyfin servers, from version 10.9."""

from collections.abc import Sequence
from urllib.parse import quote

import msgspec
from yarl import URL

from playrec_db.sources.http.client import HttpClient, ServiceError, Session
from playrec_db.sources.services.music_server import (
    MusicServer,
    ServerPlaylist,
    ServerSong,
    parse_timestamp,
)
from playrec_db.sources.services.protocol import CommonSettings, Probe

PAGE_SIZE = 500
TICKS_PER_MILLISECOND = 10_000


class Settings(CommonSettings):
    jellyfin_url: str = ""
    jellyfin_user: str = ""
    jellyfin_api_key: str = ""


class _Entity(msgspec.Struct, rename="pascal"):
    id: str
    name: str | None = None


class _UserData(msgspec.Struct, rename="pascal"):
    play_count: int = 0
    is_favorite: bool = False
    last_played_date: str | None = None


class _Item(_Entity, rename="pascal"):
    artists: list[str] | None = None
    artist_items: list[_Entity] | None = None
    album_artist: str | None = None
    album: str | None = None
    album_id: str | None = None
    genres: list[str] | None = None
    production_year: int | None = None
    run_time_ticks: int | None = None
    provider_ids: dict[str, str | None] | None = None
    user_data: _UserData | None = None

    def to_server_song(self) -> ServerSong:
        artists = tuple(filter(None, self.artists or [self.album_artist or ""]))
        artist_ids = {artist.name: artist.id for artist in self.artist_items or ()}
        user_data = self.user_data or _UserData()
        # MusicBrainzTrack identifies a release's track, not the recording.
        mbid = (self.provider_ids or {}).get("MusicBrainzRecording")
        return ServerSong(
            item_id=self.id,
            title=self.name or "",
            artist=", ".join(artists),
            artists=artists,
            artist_item_id=artist_ids.get(artists[0]) if artists else None,
            album=self.album,
            album_item_id=self.album_id,
            genres=tuple(self.genres or ()),
            year=self.production_year,
            duration_ms=(self.run_time_ticks or 0) // TICKS_PER_MILLISECOND or None,
            isrc=None,
            mbid=mbid.lower() if mbid else None,
            play_count=user_data.play_count,
            is_starred=user_data.is_favorite,
            last_played_at=parse_timestamp(user_data.last_played_date),
        )


class _Page(msgspec.Struct, rename="pascal"):
    items: list[_Item]
    total_record_count: int = 0


class _ApiClient(HttpClient):
    def build_not_found_error(self) -> ServiceError:
        return ServiceError("The server at PLAYREC_JELLYFIN_URL rejects a Jellyfin API request")

    def build_status_error(self, status: int) -> ServiceError:
        if status in (401, 403):
            return ServiceError("The Jellyfin server does not accept PLAYREC_JELLYFIN_API_KEY")
        return super().build_status_error(status)


class Jellyfin(MusicServer):
    """Lists a Jellyfin user's songs and playlists, and writes mixes."""

    name = "Jellyfin"
    settings = Settings

    def __init__(self, session: Session, settings: Settings) -> None:
        self._api = _ApiClient(session, "The Jellyfin server", settings.jellyfin_url)
        # The URL may be copied from the web interface.
        address = settings.jellyfin_url.partition("#")[0].removesuffix("index.html").rstrip("/")
        self._base_url = URL(address.removesuffix("/web"))
        self._settings = settings
        # Sent in a header, so that the key stays out of the server's access log.
        self._headers = {
            "Authorization": f'MediaBrowser Token="{quote(settings.jellyfin_api_key)}"'
        }
        self._user_id: str | None = None

    @property
    def setup_advice(self) -> str | None:
        settings = self._settings
        if settings.jellyfin_url and settings.jellyfin_user and settings.jellyfin_api_key:
            return None
        return (
            "To use a Jellyfin server, set PLAYREC_JELLYFIN_URL, PLAYREC_JELLYFIN_USER and "
            "PLAYREC_JELLYFIN_API_KEY"
        )

    @property
    def account(self) -> str:
        return f"{self._settings.jellyfin_user} {self._base_url}"

    def get_probes(self) -> list[Probe]:
        detail = "The server accepts the API key and lists the user's songs."
        return [Probe(self.name, detail, lambda: self.fetch_song_page(0), self.setup_advice)]

    async def fetch_song_page(self, offset: int) -> list[ServerSong]:
        page = await self._fetch_page(
            "Items",
            includeItemTypes="Audio",
            recursive="true",
            fields="Genres,ProviderIds",
            enableImages="false",
            sortBy="DateCreated,SortName",
            startIndex=offset,
            limit=PAGE_SIZE,
        )
        if not page.items and offset < page.total_record_count:
            raise ServiceError(
                f"The Jellyfin server listed only {offset:,} of {page.total_record_count:,} songs"
            )
        return [item.to_server_song() for item in page.items]

    async def fetch_playlists(self) -> list[ServerPlaylist]:
        page = await self._fetch_page("Items", includeItemTypes="Playlist", recursive="true")
        return [ServerPlaylist(item.id, item.name or "") for item in page.items]

    async def fetch_playlist_item_ids(self, playlist_id: str) -> list[str]:
        page = await self._fetch_page(f"Playlists/{playlist_id}/Items", enableImages="false")
        return [item.id for item in page.items]

    async def write_mix(self, name: str, item_ids: Sequence[str], previous_id: str | None) -> str:
        """Delete `previous_id` and create `name`, since an API key cannot update a playlist."""
        body = {
            "Name": name,
            "Ids": list(item_ids),
            "UserId": await self._fetch_user_id(),
            "MediaType": "Audio",
            "IsPublic": False,
        }
        # In this order, a failure leaves no playlist that the next run does not know.
        if previous_id:
            url = self._base_url / "Items" / previous_id
            response = await self._api.fetch(url, method="DELETE", headers=self._headers)
            if response.status not in (200, 204, 404):
                raise self._api.build_status_error(response.status)
        playlist = await self._api.fetch_json(
            self._base_url / "Playlists",
            _Entity,
            json=body,
            headers=self._headers,
            idempotent=False,
        )
        return playlist.id

    async def _fetch_page(self, path: str, **parameters: str | int) -> _Page:
        url = (self._base_url / path).with_query(userId=await self._fetch_user_id(), **parameters)
        return await self._api.fetch_json(url, _Page, headers=self._headers)

    async def _fetch_user_id(self) -> str:
        if not self._user_id:
            name, url = self._settings.jellyfin_user, self._base_url / "Users"
            users = await self._api.fetch_json(url, list[_Entity], headers=self._headers)
            ids_by_name = {(user.name or "").casefold(): user.id for user in users}
            self._user_id = ids_by_name.get(name.casefold())
            if not self._user_id:
                raise ServiceError(f"The Jellyfin server has no PLAYREC_JELLYFIN_USER {name!r}")
        return self._user_id
