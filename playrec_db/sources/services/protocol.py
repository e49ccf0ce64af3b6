"""The capabilities of a service. A module in providers/ subclasses those that it implements."""

import re
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Protocol
from urllib.parse import quote

from playrec_db.sources.references import Playlist, TrackRef

if TYPE_CHECKING:
    from playrec_db.sources.http.client import Session

FALLBACK_ADVICE = "give `Artist - Title` lines or an exported playlist file"
# How many of an account's most played recent songs are used as seeds.
TOP_SONG_COUNT = 100
# Keeps a search link short enough for a chat message that holds many.
MAX_SEARCH_QUERY_BYTES = 80
MAX_USER_NAME_LENGTH = 64

# A server's songs, keyed by the server's song id.
Library = Mapping[str, TrackRef]


@dataclass(frozen=True, slots=True)
class Link:
    """A link's target. Requests are built from these parts, never from the text itself."""

    # The service's name, or None for a site that playrec does not read.
    provider: str | None
    # One of the service's kinds, "short", something else such as "episode", or "unknown".
    kind: str
    id: str = ""
    # The text that was parsed, without its scheme. It is only ever parsed again.
    address: str = field(default="", compare=False, repr=False)


class Song(Protocol):
    """A track of an answer."""

    @property
    def title(self) -> str | None: ...
    @property
    def artist(self) -> str | None: ...
    @property
    def uri(self) -> str | None: ...
    @property
    def mbid(self) -> str | None: ...
    @property
    def isrc(self) -> str | None: ...
    @property
    def among_index(self) -> int | None: ...


@dataclass(frozen=True, slots=True)
class Probe:
    """A health check: one real request that tests a route."""

    name: str
    # What the route does when it works.
    detail: str
    send_request: Callable[[], Awaitable[object]]
    # How to configure the route, or None if it is configured.
    setup_advice: str | None = None


@dataclass(frozen=True, slots=True)
class NewPlaylist:
    """A playlist to create on a service."""

    title: str
    # The songs' ids on the service.
    ids: tuple[str, ...]
    public: bool
    # A hash of the playlist, stored in its description so that a retry can find it.
    idempotency_key: str
    # If set, the oldest playlists that were saved with a limit are deleted to stay within it.
    max_playlists: int | None = None

    @property
    def description(self) -> str:
        return f"Made by playrec ({self.idempotency_key})."


class CommonSettings:
    """The settings that all services share. Each is read from `PLAYREC_<NAME>`."""

    # Timeout in seconds for reading all the links of a request, including pagination.
    link_timeout: float = 30
    # Every page of tracks costs a request from the operator's quota.
    link_max_tracks: int = 2000
    # `{host}` is replaced by the short link's host, such as spotify.link.
    short_link_url: str = "https://{host}"


class Service(ABC):
    """The base class of all services."""

    name: ClassVar[str]
    # Its annotated attributes become fields of LinkSettings.
    settings: ClassVar[type[CommonSettings]]

    @abstractmethod
    def __init__(self, session: "Session", settings: Any) -> None: ...

    @abstractmethod
    def get_probes(self) -> list[Probe]:
        """Return one health check per route."""

    async def close(self) -> None:
        """Finish background tasks before the session closes."""
        return


class Reads(Service):
    """A service whose links can be parsed and read."""

    # The domains of its links, including their subdomains.
    domains: ClassVar[tuple[str, ...]]
    kinds: ClassVar[tuple[str, ...]]
    # The link kinds that are read without a request.
    offline_kinds: ClassVar[tuple[str, ...]] = ()
    # Whether its links contain names, which may have commas, brackets and accents.
    has_names_in_links: ClassVar[bool] = False

    @staticmethod
    @abstractmethod
    def parse_url(host: str, path: str, query: str) -> tuple[str, str] | None:
        """Return the kind and id of the URL with `host`, `path` and `query`, if it has them."""

    @abstractmethod
    async def read(self, link: Link, allow_private: bool) -> Playlist:
        """Fetch the tracks of `link`. `allow_private` permits the operator's private lists."""

    async def expand_link(self, link: Link) -> Link:
        """Resolve `link`, whose kind is "short", to the link that it redirects to."""
        return link

    async def name_tracks(self, playlist: Playlist) -> Playlist:
        """Add names to the tracks of `playlist` that have only an id. Raises no ServiceError."""
        return playlist

    def get_fallback_advice(self, link: Link) -> str:
        """Return the next step for a user whose `link` cannot be read."""
        is_short = link.kind == "short"
        return "open it in a browser and copy the full address" if is_short else FALLBACK_ADVICE


class Listens(Reads):
    """A service with listening histories. A "user" link reads as that user's top recent songs."""

    @abstractmethod
    async def fetch_play_history(self, user: str) -> Playlist:
        """Fetch the distinct songs that `user` has played, up to a page limit."""


class Saves(Service):
    """A service on which playlists can be created."""

    @property
    @abstractmethod
    def setup_advice(self) -> str | None:
        """How to configure saving, or None if it is configured."""

    async def fetch_library(self) -> Library | None:
        """Fetch the songs that a playlist is restricted to, or None if it is unrestricted."""
        return None

    @abstractmethod
    async def resolve_song_ids(self, songs: Sequence[Song], library: Library) -> list[str | None]:
        """Return this service's id for each of `songs`, given the fetched `library`."""

    @abstractmethod
    async def find_playlist(self, playlist: NewPlaylist) -> str | None:
        """Return the id of `playlist` if an earlier attempt created it."""

    @abstractmethod
    async def create_playlist(self, playlist: NewPlaylist) -> str:
        """Create `playlist` and return its id. The request is not idempotent, so not retried."""

    @abstractmethod
    async def finalize_playlist(self, playlist_id: str, playlist: NewPlaylist) -> str | None:
        """Apply the rest of `playlist` to `playlist_id`, idempotently, and return its URL."""


class LinksSongs(Service):
    """A service that provides a URL for playing a song."""

    @staticmethod
    @abstractmethod
    def build_song_url(song: Song) -> str:
        """Return the URL that plays `song`, or else searches for it."""

    @classmethod
    def get_player_name(cls) -> str:
        """Return the display name of the service's player."""
        return cls.name


def build_search_query(song: Song) -> str:
    """Return the artist and title of `song`, percent-encoded for a URL's path or query."""
    query_bytes = " ".join(filter(None, (song.artist, song.title))).replace("/", " ").encode()
    return quote(query_bytes[:MAX_SEARCH_QUERY_BYTES].decode(errors="ignore"), safe="")


def normalize_name(name: str | None) -> str:
    """Casefold `name` and keep its letters and digits, for comparison across services."""
    return re.sub(r"[\W_]", "", (name or "").casefold())


def is_user_name(name: str) -> bool:
    """Return whether `name` is safe to use as a single segment of a URL path."""
    is_one_segment = bool(name.strip(".")) and "/" not in name
    return is_one_segment and name.isprintable() and len(name) <= MAX_USER_NAME_LENGTH
