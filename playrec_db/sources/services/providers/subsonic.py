"""Self-hosted servers that implement the Subsonic API, such as Navidrome."""

import hashlib
import ipaddress
import secrets
from collections.abc import Sequence

import msgspec
from yarl import URL

from playrec_db.sources.http.client import (
    HttpClient,
    ServiceError,
    Session,
    TransientError,
    get_proxy,
)
from playrec_db.sources.references import TrackRef
from playrec_db.sources.services.music_server import (
    MIX_DESCRIPTION,
    MusicServer,
    ServerPlaylist,
    ServerSong,
    parse_timestamp,
)
from playrec_db.sources.services.protocol import (
    CommonSettings,
    Library,
    NewPlaylist,
    Probe,
    Saves,
    Song,
    normalize_name,
)

PAGE_SIZE = 500
# Errors come with HTTP 200 and a code. With these, the server cannot check a salted token.
TOKEN_UNSUPPORTED_CODES = (10, 30, 41, 42)
WRONG_PASSWORD, NOT_ALLOWED, NOT_FOUND = 40, 50, 70
# The minimum API versions needed. A server rejects a version newer than it implements.
TOKEN_VERSION, PASSWORD_VERSION = "1.13.0", "1.8.0"

# Each (base URL, user) whose token has worked. One save spans several Subsonic instances.
_token_accounts: set[tuple[URL, str]] = set()


class Settings(CommonSettings):
    subsonic_url: str = ""
    subsonic_user: str = ""
    subsonic_password: str = ""


class _Tag(msgspec.Struct):
    name: str | int = ""


class _Song(msgspec.Struct, rename="camel"):
    id: str | int
    title: str | int = ""
    artist: str | int = ""
    # OpenSubsonic's credits. `artist` is then a display string, such as "A • B".
    artists: list[_Tag] | None = None
    music_brainz_id: str | None = None
    isrc: list[str] | None = None
    artist_id: str | int | None = None
    album: str | int | None = None
    album_id: str | int | None = None
    genre: str | int | None = None
    genres: list[_Tag] | None = None
    year: int | None = None
    duration: float | None = None
    play_count: int | None = None
    starred: str | None = None
    played: str | None = None

    def to_server_song(self) -> ServerSong:
        names = tuple(str(artist.name) for artist in self.artists or () if artist.name != "")
        genres = [genre.name for genre in self.genres or ()] or [self.genre or ""]
        return ServerSong(
            item_id=str(self.id),
            title=str(self.title),
            artist=str(self.artist),
            artists=names or tuple(filter(None, str(self.artist).split(" • "))),
            artist_item_id=_to_text(self.artist_id),
            album=_to_text(self.album),
            album_item_id=_to_text(self.album_id),
            genres=tuple(str(genre) for genre in genres if genre),
            year=self.year or None,
            duration_ms=round(self.duration * 1000) if self.duration else None,
            isrc=next(iter(self.isrc or ()), None),
            mbid=self.music_brainz_id.lower() if self.music_brainz_id else None,
            play_count=self.play_count or 0,
            is_starred=bool(self.starred),
            last_played_at=parse_timestamp(self.played),
        )


def _to_text(value: str | int | None) -> str | None:
    return None if value in (None, "") else str(value)


class _Playlist(msgspec.Struct, rename="camel"):
    id: str | int
    name: str | int = ""
    owner: str | None = None
    comment: str | int | None = None
    song_count: int = 0
    entry: list[_Song] = []


class _Lists(msgspec.Struct):
    song: list[_Song] = []
    playlist: list[_Playlist] = []


class _Error(msgspec.Struct):
    code: int


class _Response(msgspec.Struct):
    error: _Error | None = None
    search_result: _Lists = msgspec.field(name="searchResult3", default_factory=_Lists)
    playlists: _Lists = msgspec.field(default_factory=_Lists)
    playlist: _Playlist | None = None


class _Envelope(msgspec.Struct):
    response: _Response = msgspec.field(name="subsonic-response")


class _ApiClient(HttpClient):
    def build_not_found_error(self) -> ServiceError:
        return ServiceError("No Subsonic server answers at PLAYREC_SUBSONIC_URL")


class Subsonic(Saves, MusicServer):
    """Lists a Subsonic server's library, and saves playlists to it."""

    name = "Subsonic"
    settings = Settings

    def __init__(self, session: Session, settings: Settings) -> None:
        self._api = _ApiClient(session, "The Subsonic server", settings.subsonic_url)
        # The URL may be copied from Navidrome's web interface, or from another client.
        address = settings.subsonic_url.partition("#")[0].rstrip("/")
        self._base_url = URL(address.removesuffix("/app").removesuffix("/rest")) / "rest"
        self._settings = settings
        self._uses_password = False

    @property
    def setup_advice(self) -> str | None:
        settings = self._settings
        if settings.subsonic_url and settings.subsonic_user and settings.subsonic_password:
            return None
        return (
            "To use a Subsonic server, set PLAYREC_SUBSONIC_URL, PLAYREC_SUBSONIC_USER and "
            "PLAYREC_SUBSONIC_PASSWORD"
        )

    @property
    def account(self) -> str:
        return f"{self._settings.subsonic_user} {self._base_url}"

    def get_probes(self) -> list[Probe]:
        detail = "The server accepts the password and lists its songs."
        return [Probe(self.name, detail, lambda: self.fetch_song_page(0), self.setup_advice)]

    async def fetch_library(self) -> Library:
        return {
            song.item_id: TrackRef(
                title=song.title, artists=song.artists, isrc=song.isrc, mbid=song.mbid
            )
            for song in await self.fetch_songs()
        }

    async def fetch_song_page(self, offset: int) -> list[ServerSong]:
        counts = {"songCount": PAGE_SIZE, "songOffset": offset, "artistCount": 0, "albumCount": 0}
        fields = ((name, str(count)) for name, count in counts.items())
        response = await self._call_method("search3", ("query", ""), *fields)
        return [song.to_server_song() for song in response.search_result.song]

    async def fetch_playlists(self) -> list[ServerPlaylist]:
        user = self._settings.subsonic_user
        return [
            ServerPlaylist(
                str(row.id),
                str(row.name),
                str(row.comment or ""),
                is_owned=(row.owner or user).casefold() == user.casefold(),
            )
            for row in (await self._call_method("getPlaylists")).playlists.playlist
        ]

    async def fetch_playlist_item_ids(self, playlist_id: str) -> list[str]:
        details = (await self._call_method("getPlaylist", ("id", playlist_id))).playlist
        return [str(song.id) for song in details.entry] if details else []

    async def write_mix(self, name: str, item_ids: Sequence[str], previous_id: str | None) -> str:
        songs = [("songId", item_id) for item_id in item_ids]
        if previous_id:
            await self._call_method("createPlaylist", ("playlistId", previous_id), *songs)
            return previous_id
        playlist_id = await self._create_mix(name, songs)
        fields = {"playlistId": playlist_id, "comment": MIX_DESCRIPTION, "public": "false"}
        await self._call_method("updatePlaylist", *fields.items())
        return playlist_id

    async def _create_mix(self, name: str, songs: Sequence[tuple[str, str]]) -> str:
        # Servers from before version 1.14 do not return the playlist, so the listings are compared.
        known_ids = {playlist.playlist_id for playlist in await self.fetch_playlists()}
        response = await self._call_method(
            "createPlaylist", ("name", name), *songs, idempotent=False
        )
        if response.playlist:
            return str(response.playlist.id)
        for playlist in await self.fetch_playlists():
            if (
                playlist.is_owned
                and playlist.name == name
                and playlist.playlist_id not in known_ids
            ):
                return playlist.playlist_id
        raise ServiceError(f"The Subsonic server accepted the playlist {name!r}, but omits it")

    async def resolve_song_ids(self, songs: Sequence[Song], library: Library) -> list[str | None]:
        """Return the `library` id of each of `songs`, by `among_index` or else by name."""
        ids = list(library)
        ids_by_name = {
            normalize_name(f"{' '.join(artists)} {track.title}"): song_id
            for song_id, track in library.items()
            for artists in (track.artists, track.artists[:1])
        }
        return [
            ids_by_name.get(normalize_name(f"{song.artist} {song.title}"))
            if song.among_index is None
            else ids[song.among_index]
            for song in songs
        ]

    async def find_playlist(self, playlist: NewPlaylist) -> str | None:
        """Find `playlist` by title and songs, since it is created without a description."""
        user = self._settings.subsonic_user
        for row in (await self._call_method("getPlaylists")).playlists.playlist:
            is_owned = (row.owner or user).casefold() == user.casefold()
            if is_owned and (str(row.name), row.song_count) == (playlist.title, len(playlist.ids)):
                details = (await self._call_method("getPlaylist", ("id", str(row.id)))).playlist
                if details and tuple(str(song.id) for song in details.entry) == playlist.ids:
                    return str(row.id)
        return None

    async def create_playlist(self, playlist: NewPlaylist) -> str:
        songs = (("songId", song_id) for song_id in playlist.ids)
        response = await self._call_method(
            "createPlaylist", ("name", playlist.title), *songs, idempotent=False
        )
        if response.playlist:
            return str(response.playlist.id)
        # Servers from before version 1.14 do not return the playlist. The caller looks it up.
        raise TransientError("The Subsonic server accepted the playlist, but does not list it")

    async def finalize_playlist(self, playlist_id: str, playlist: NewPlaylist) -> None:
        """Set the visibility of `playlist_id`, since some servers create playlists as public."""
        public = str(playlist.public).lower()
        await self._call_method("updatePlaylist", ("playlistId", playlist_id), ("public", public))

    async def _call_method(
        self, method: str, *fields: tuple[str, str], idempotent: bool = True
    ) -> _Response:
        # Sent as a form, so that the credentials stay out of the server's access log.
        url, form = self._base_url / f"{method}.view", [*self._build_credentials().items(), *fields]
        response = (
            await self._api.fetch_json(url, _Envelope, form=form, idempotent=idempotent)
        ).response
        code = response.error.code if response.error else None
        account = self._base_url, self._settings.subsonic_user
        if code in (None, NOT_ALLOWED, NOT_FOUND) and not self._uses_password:
            _token_accounts.add(account)
        if code is None:
            return response
        if (
            code in TOKEN_UNSUPPORTED_CODES
            and not self._uses_password
            and account not in _token_accounts
        ):
            if not is_confidential(self._base_url):
                raise ServiceError(
                    f"The Subsonic server does not accept a token (code {code}), and playrec sends "
                    "the password only over https or to loopback; set PLAYREC_SUBSONIC_URL to an "
                    "https address, or to a tunnel on 127.0.0.1"
                )
            self._uses_password = True
            return await self._call_method(method, *fields, idempotent=idempotent)
        if code == WRONG_PASSWORD:
            raise ServiceError(
                "The Subsonic server does not accept PLAYREC_SUBSONIC_USER and "
                "PLAYREC_SUBSONIC_PASSWORD"
            )
        if code == NOT_ALLOWED:
            raise ServiceError("The Subsonic server does not allow that user to make playlists")
        raise ServiceError(f"The Subsonic server answered with an error (code {code})")

    def _build_credentials(self) -> dict[str, str]:
        password = self._settings.subsonic_password.encode()
        client = {"u": self._settings.subsonic_user, "c": "playrec", "f": "json"}
        if self._uses_password:
            return client | {"v": PASSWORD_VERSION, "p": f"enc:{password.hex()}"}
        salt = secrets.token_hex(8)
        token = hashlib.md5(password + salt.encode(), usedforsecurity=False).hexdigest()
        return client | {"v": TOKEN_VERSION, "t": token, "s": salt}


def is_confidential(url: URL) -> bool:
    """Return whether a request to `url` is encrypted, or stays on this machine."""
    if url.scheme == "https":
        return True
    try:
        is_loopback = ipaddress.ip_address(url.host or "").is_loopback
    except ValueError:
        is_loopback = url.host == "localhost"
    return is_loopback and get_proxy(url) is None
