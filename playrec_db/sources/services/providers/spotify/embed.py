"""The opt-in route: Spotify's public embed page, which needs no account."""

import re

import msgspec

from playrec_db.sources.http.client import HttpClient, ServiceError, Session
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.sources.services.notes import build_skip_notes
from playrec_db.sources.services.protocol import Link
from playrec_db.sources.services.providers.spotify.settings import Settings

# The page lists at most this many tracks, and has no total count.
MAX_TRACKS = 100
# The no-break space distinguishes this comma from the one in "Tyler, The Creator".
ARTIST_SEPARATOR = ",\u00a0"

_DATA = re.compile(rb'id="__NEXT_DATA__"[^>]{0,200}>([^<]*)')


class _Artist(msgspec.Struct):
    name: str


class _Entity(msgspec.Struct, rename="camel"):
    uri: str = ""
    name: str | None = None
    title: str | None = None
    subtitle: str | None = None
    artists: list[_Artist] | None = None
    track_list: "list[_Entity] | None" = None

    def to_track_ref(self) -> TrackRef:
        names = [artist.name for artist in self.artists or ()]
        return TrackRef(
            uri=self.uri if self.uri.startswith("spotify:track:") else None,
            title=self.title or self.name,
            artists=tuple(filter(None, names or (self.subtitle or "").split(ARTIST_SEPARATOR))),
        )


class _Node(msgspec.Struct, rename="camel"):
    """A node on the path props.pageProps.state.data.entity."""

    props: "_Node | None" = None
    page_props: "_Node | None" = None
    state: "_Node | None" = None
    data: "_Node | None" = None
    entity: _Entity | None = None

    def find_entity(self) -> _Entity | None:
        child = self.props or self.page_props or self.state or self.data
        return child.find_entity() if child else self.entity


class SpotifyEmbed(HttpClient):
    """A client that scrapes the embed page."""

    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__(session, "Spotify's embed page", settings.spotify_embed_url)
        self.is_configured = settings.spotify_embed
        self._base_url = settings.spotify_embed_url

    async def read(self, link: Link, allow_private: bool) -> Playlist:
        """Fetch the tracks of `link`. The page is public, so `allow_private` has no effect."""
        entity = await self._fetch_entity(link)
        if link.kind == "track":
            return Playlist((entity.to_track_ref(),))
        rows = entity.track_list or []
        track_rows = [row for row in rows if not row.uri.startswith("spotify:episode:")]
        note = "Read from Spotify's embed page"
        if len(rows) >= MAX_TRACKS:
            note += f", which stops at {MAX_TRACKS} tracks: the list may be cut"
        return Playlist(
            tuple(row.to_track_ref() for row in track_rows),
            entity.name or entity.title,
            (f"{note}.", *build_skip_notes(["episode"] * (len(rows) - len(track_rows)))),
        )

    async def _fetch_entity(self, link: Link) -> _Entity:
        response = await self.fetch(f"{self._base_url}/{link.kind}/{link.id}")
        if response.status not in (200, 404):
            raise self.build_status_error(response.status)
        if response.status == 200:
            match = _DATA.search(response.body)
            if entity := self.decode_json(match[1] if match else b"", _Node).find_entity():
                return entity
        raise ServiceError("Spotify cannot find that, so it is private, deleted or mistyped")
