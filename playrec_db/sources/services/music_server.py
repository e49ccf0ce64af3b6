"""The capability of a self-hosted music server, whose library can be synced."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple, TypeVar

from playrec_db.errors import PlayrecError
from playrec_db.sources.blocking import run_blocking
from playrec_db.sources.http.client import ServiceError, open_session
from playrec_db.sources.services.protocol import Service
from playrec_db.sources.services.registry import get_service, get_services

MAX_SONGS = 1_000_000
MIX_DESCRIPTION = "A mix that playrec replaces. To keep it, rename it."

T = TypeVar("T")


class ServerSong(NamedTuple):
    """A row of the table library_songs."""

    item_id: str
    title: str
    artist: str
    artists: tuple[str, ...]
    artist_item_id: str | None
    album: str | None
    album_item_id: str | None
    genres: tuple[str, ...]
    year: int | None
    duration_ms: int | None
    isrc: str | None
    mbid: str | None
    play_count: int
    is_starred: bool
    last_played_at: datetime | None


class ServerPlaylist(NamedTuple):
    """A playlist that the configured user can read."""

    playlist_id: str
    name: str
    description: str = ""
    # False if the server reports another owner.
    is_owned: bool = True


class MusicServer(Service):
    """A server with a library of songs, and a user's play counts and playlists."""

    @property
    @abstractmethod
    def setup_advice(self) -> str | None:
        """How to configure the server, or None if it is configured."""

    @property
    @abstractmethod
    def account(self) -> str:
        """A key for the server's URL and user."""

    @abstractmethod
    async def fetch_song_page(self, offset: int) -> list[ServerSong]:
        """Fetch one page of songs, starting at `offset`."""

    @abstractmethod
    async def fetch_playlists(self) -> list[ServerPlaylist]:
        """Fetch the playlists that the user can read."""

    @abstractmethod
    async def fetch_playlist_item_ids(self, playlist_id: str) -> list[str]:
        """Fetch the ids of the songs of `playlist_id`, in order."""

    @abstractmethod
    async def write_mix(self, name: str, item_ids: Sequence[str], previous_id: str | None) -> str:
        """Write `item_ids` as the playlist `name`, replacing `previous_id`, and return its id."""

    async def fetch_songs(self) -> list[ServerSong]:
        """Fetch every song. Raise ServiceError if there is none, or more than MAX_SONGS."""
        songs: dict[str, ServerSong] = {}
        offset = 0
        while offset <= MAX_SONGS:
            page = await self.fetch_song_page(offset)
            if not page and not songs:
                raise ServiceError(
                    f"The {self.name} server lists no songs; scan its music directory first"
                )
            if all(song.item_id in songs for song in page):
                return list(songs.values())
            songs |= {song.item_id: song for song in page}
            offset += len(page)
        raise ServiceError(f"The {self.name} server lists more than {MAX_SONGS:,} songs")


def parse_timestamp(text: str | None) -> datetime | None:
    """Parse the ISO 8601 `text` as naive UTC. Return None if it is missing or invalid."""
    try:
        timestamp = datetime.fromisoformat(text or "")
        return timestamp.astimezone(UTC).replace(tzinfo=None) if timestamp.tzinfo else timestamp
    except (ValueError, OverflowError):
        return None


def run_with_server(name: str | None, operation: Callable[[MusicServer], Awaitable[T]]) -> T:
    """Run `operation` on the server `name`, or else on the only configured one, and block."""
    from playrec_db.sources.services.settings import LinkSettings

    types = [get_service(MusicServer, name)] if name else get_services(MusicServer).values()

    async def open_and_run() -> T:
        settings = LinkSettings()
        async with open_session() as session:
            servers = [server_type(session, settings) for server_type in types]
            configured = [server for server in servers if not server.setup_advice]
            if not configured:
                raise PlayrecError(" ".join(f"{server.setup_advice}." for server in servers))
            if len(configured) > 1:
                names = " or ".join(server.name.lower() for server in configured)
                raise PlayrecError(f"Several servers are configured: pass --server {names}.")
            return await operation(configured[0])

    try:
        return run_blocking(open_and_run())
    except ServiceError as error:
        raise PlayrecError(
            f"{error}. Check the server with `playrec doctor`, then retry."
        ) from None
