"""Last.fm. A song's or an artist's link contains its names; users and albums need a key."""

import re
from urllib.parse import unquote, unquote_plus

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
from playrec_db.sources.services.protocol import (
    TOP_SONG_COUNT,
    CommonSettings,
    Link,
    Listens,
    Probe,
)

PAGE_SIZE = 1000
MAX_HISTORY_PAGES = 20
# A longer period is tried while a shorter one has fewer songs than this.
MIN_SONG_COUNT = 20
PERIODS = ("1month", "12month", "overall")
REQUEST_INTERVAL_SECONDS = 0.2
RATE_LIMIT_DELAY_SECONDS = 2
# Errors come as these codes, under any HTTP status.
NOT_FOUND, HIDDEN, RATE_LIMITED = 6, 17, 29
INVALID_KEY_CODES = (10, 26)
TRANSIENT_CODES = (8, 11, 16)

_PATH = re.compile(r"(?:/[a-z]{2})?/(user|music)/(?:\+noredirect/)?(.+)")
_USER = re.compile(r"[\w-]{1,64}", re.A)


class Settings(CommonSettings):
    lastfm_api_key: str = ""
    lastfm_api_url: str = "https://ws.audioscrobbler.com/2.0"


class _Artist(msgspec.Struct):
    name: str


class _Track(msgspec.Struct):
    """A track. Its `mbid` is ignored, since it is often not a recording id."""

    name: str
    artist: _Artist


class _Paging(msgspec.Struct, rename="camel"):
    total_pages: int = 1


class _Tracks(msgspec.Struct):
    # A single row is not wrapped in a list.
    track: list[_Track] | _Track = []
    paging: _Paging = msgspec.field(name="@attr", default_factory=_Paging)

    def to_track_refs(self) -> tuple[TrackRef, ...]:
        rows = self.track if isinstance(self.track, list) else [self.track]
        return tuple(TrackRef(title=row.name, artists=(row.artist.name,)) for row in rows)


class _Album(msgspec.Struct):
    tracks: _Tracks = msgspec.field(default_factory=_Tracks)


class _ResponseBody(msgspec.Struct):
    toptracks: _Tracks = msgspec.field(default_factory=_Tracks)
    album: _Album = msgspec.field(default_factory=_Album)


class _ErrorBody(msgspec.Struct):
    error: int | None = None


class _ApiClient(HttpClient):
    interval = REQUEST_INTERVAL_SECONDS

    def parse_retry_after(self, response: HttpResponse) -> RetryAfter | None:
        if self._get_error_code(response) == RATE_LIMITED:
            return RetryAfter(RATE_LIMIT_DELAY_SECONDS, "Last.fm is limiting requests")
        return super().parse_retry_after(response)

    def is_transient_failure(self, response: HttpResponse) -> bool:
        return self._get_error_code(response) in TRANSIENT_CODES or super().is_transient_failure(
            response
        )

    def get_error(self, response: HttpResponse) -> ServiceError | None:
        if (code := self._get_error_code(response)) is None:
            return super().get_error(response)
        if code in INVALID_KEY_CODES:
            return ServiceError("Last.fm does not accept the key in PLAYREC_LASTFM_API_KEY")
        if code == HIDDEN:
            return ServiceError("That account's privacy settings on Last.fm hide its listening")
        if code == NOT_FOUND:
            return self.build_not_found_error()
        return ServiceError(f"Last.fm answered with an error (code {code})")

    def _get_error_code(self, response: HttpResponse) -> int | None:
        try:
            return self.decode_json(response.body, _ErrorBody).error
        except ServiceError:
            return None


class LastFm(Listens):
    """Reads Last.fm links and listening histories."""

    name = "Last.fm"
    settings = Settings
    domains = ("last.fm",)
    kinds = ("user", "album", "artist", "track")
    offline_kinds = ("artist", "track")
    has_names_in_links = True

    def __init__(self, session: Session, settings: Settings) -> None:
        self._api = _ApiClient(session, self.name, settings.lastfm_api_url)
        self._url = URL(f"{settings.lastfm_api_url}/")
        self._api_key = settings.lastfm_api_key

    @staticmethod
    def parse_url(host: str, path: str, query: str) -> tuple[str, str] | None:
        """Parse `path`. A music id is its percent-encoded names, joined by a slash."""
        if not (unquote(unquote(path)).isprintable() and (path_match := _PATH.fullmatch(path))):
            return None
        if path_match[1] == "user":
            _, in_library, music_path = path_match[2].partition("/library/music/")
            if not in_library:
                user = _USER.match(path_match[2])
                return ("user", user[0]) if user else None
        # A segment that begins with a plus is a page tab, such as +wiki.
        segments = (
            (music_path if path_match[1] == "user" else path_match[2]).partition("/+")[0].split("/")
        )
        match segments:
            case [artist] | [artist, "_"] if artist:
                return "artist", artist
            case [artist, album]:
                return "album", f"{artist}/{album}"
            case [artist, _, title, *_]:
                return "track", f"{artist}/{title}"
        return None

    def get_probes(self) -> list[Probe]:
        detail = "The key reads users and albums."
        missing = None if self._api_key else "To read users and albums, set PLAYREC_LASTFM_API_KEY"
        return [Probe(self.name, detail, lambda: self._call_method("chart.gettoptracks"), missing)]

    async def read(self, link: Link, allow_private: bool) -> Playlist:
        if link.kind == "user":
            for period in PERIODS:
                tracks = (
                    await self._fetch_top_tracks(link.id, period, TOP_SONG_COUNT)
                ).to_track_refs()
                if len(tracks) >= MIN_SONG_COUNT:
                    break
            return Playlist(tracks)
        # Last.fm encodes a literal plus twice.
        artist, *title = (unquote(unquote_plus(segment)) for segment in link.id.split("/"))
        if link.kind == "album":
            body = await self._call_method("album.getinfo", artist=artist, album=title[0])
            return Playlist(body.album.tracks.to_track_refs(), title[0])
        return Playlist((TrackRef(title=next(iter(title), None), artists=(artist,)),))

    async def fetch_play_history(self, user: str) -> Playlist:
        page = await self._fetch_top_tracks(user, "overall", PAGE_SIZE)
        tracks, page_count = page.to_track_refs(), page.paging.total_pages
        for page_number in range(2, min(page_count, MAX_HISTORY_PAGES) + 1):
            tracks += (
                await self._fetch_top_tracks(user, "overall", PAGE_SIZE, page_number)
            ).to_track_refs()
        note = f"Only the {len(tracks):,} most played songs were read from Last.fm."
        return Playlist(tracks, notes=(note,) if page_count > MAX_HISTORY_PAGES else ())

    async def _fetch_top_tracks(self, user: str, period: str, limit: int, page: int = 1) -> _Tracks:
        query = {"user": user, "period": period, "limit": str(limit), "page": str(page)}
        return (await self._call_method("user.gettoptracks", **query)).toptracks

    async def _call_method(self, method: str, **query: str) -> _ResponseBody:
        if not self._api_key:
            raise ServiceError(
                "Last.fm shows that only to those who have a key "
                "(the operator can set PLAYREC_LASTFM_API_KEY)"
            )
        query |= {"method": method, "api_key": self._api_key, "format": "json"}
        return await self._api.fetch_json(self._url % query, _ResponseBody)
