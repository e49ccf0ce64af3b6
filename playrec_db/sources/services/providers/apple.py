"""Apple Music's songs, albums and artists, through the iTunes look-up, which needs no key."""

import re

import msgspec
from yarl import URL

from playrec_db.errors import PlayrecError
from playrec_db.sources.http.client import HttpClient, HttpResponse, RetryAfter, Session
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.sources.services.protocol import (
    CommonSettings,
    Link,
    LinksSongs,
    Probe,
    Reads,
    Song,
    build_search_query,
)

TOP_TRACK_COUNT = 10
# The maximum results of one lookup, which has no pagination.
MAX_TRACKS = 200
# Apple allows about 20 look-ups a minute, and then answers 403.
QUOTA_WINDOW_SECONDS = 60
# The artist in Apple's own examples.
PROBE_LINK = Link("Apple Music", "artist", "us/909253")

_PATH = re.compile(
    r"(?:/(?P<country>[a-z]{2}))?/(?P<kind>album|song|artist|music-video)"
    r"(?:/[^/]*)?/(?:id)?(?P<id>[0-9]{1,20})(?![0-9a-z%-])[^/]*",
    re.I | re.A,
)
_SONG_IN_ALBUM = re.compile(r"(?:^|&)i=([0-9]{1,20})")


class Settings(CommonSettings):
    apple_lookup_url: str = "https://itunes.apple.com/lookup"


class _Row(msgspec.Struct, rename="camel"):
    wrapper_type: str = ""
    artist_name: str | None = None
    collection_name: str | None = None
    track_name: str | None = None


class _Results(msgspec.Struct):
    results: list[_Row]


class _ApiClient(HttpClient):
    def parse_retry_after(self, response: HttpResponse) -> RetryAfter | None:
        if response.status == 403:
            return RetryAfter(QUOTA_WINDOW_SECONDS, "Apple Music is limiting requests")
        return super().parse_retry_after(response)


class AppleMusic(Reads, LinksSongs):
    """Reads Apple Music links, and builds search URLs."""

    name = "Apple Music"
    settings = Settings
    domains = ("music.apple.com", "itunes.apple.com")
    kinds = ("track", "album", "artist", "playlist")
    has_names_in_links = True

    def __init__(self, session: Session, settings: Settings) -> None:
        self._api = _ApiClient(session, self.name, settings.apple_lookup_url)
        self._url = URL(settings.apple_lookup_url)

    @staticmethod
    def parse_url(host: str, path: str, query: str) -> tuple[str, str] | None:
        """Parse `path` and `query`. The id is "country/id", since stores differ by country."""
        if path.rpartition("/")[2].startswith("pl.") or "/library/playlist/" in path:
            return "playlist", ""
        if not (match := _PATH.fullmatch(path)):
            return None
        country, kind = (match["country"] or "us").lower(), match["kind"].lower()
        if song := _SONG_IN_ALBUM.search(query):
            return "track", f"{country}/{song[1]}"
        return kind if kind in ("album", "artist") else "track", f"{country}/{match['id']}"

    @staticmethod
    def build_song_url(song: Song) -> str:
        return f"https://music.apple.com/search?term={build_search_query(song)}"

    def get_probes(self) -> list[Probe]:
        detail = "It reads songs, albums and artists."
        return [Probe(self.name, detail, lambda: self.read(PROBE_LINK, allow_private=False))]

    async def read(self, link: Link, allow_private: bool) -> Playlist:
        if link.kind == "playlist":
            raise PlayrecError(
                "Apple shows its playlists only to paying developers; in the Music app, choose "
                "File > Library > Export Playlist and give that file."
            )
        country, item_id = link.id.split("/")
        limit = TOP_TRACK_COUNT if link.kind == "artist" else MAX_TRACKS
        query = {"id": item_id, "entity": "song", "country": country, "limit": str(limit)}
        rows = (await self._api.fetch_json(self._url % query, _Results)).results
        if not rows:
            raise self._api.build_not_found_error()
        tracks = tuple(
            TrackRef(title=row.track_name, artists=(row.artist_name,))
            for row in rows
            if row.wrapper_type == "track" and row.artist_name
        )
        titles = {"album": rows[0].collection_name, "artist": rows[0].artist_name}
        return Playlist(tracks, titles.get(link.kind))
