"""ListenBrainz: users and playlists with no key, its player, and saving with a token."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar
from urllib.parse import quote, unquote, urlencode

import msgspec
from yarl import URL

from playrec_db.sources.http.client import HttpClient, HttpResponse, ServiceError, Session
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.sources.services.labs import LabsClient, LabsSettings
from playrec_db.sources.services.notes import build_truncation_notes
from playrec_db.sources.services.protocol import (
    TOP_SONG_COUNT,
    Library,
    Link,
    Listens,
    NewPlaylist,
    Probe,
    Saves,
    Song,
    is_user_name,
)

SITE_URL = "https://listenbrainz.org"
RECORDING_URL_PREFIX = "https://musicbrainz.org/recording/"
PLAYLIST_EXTENSION = "https://musicbrainz.org/doc/jspf#playlist"
PAGE_SIZE = 1000
PLAYLISTS_PAGE_SIZE = 100
MAX_PAGES = 10
ADD_BATCH_SIZE = 100
MAX_PLAYER_TRACKS = 50
MAX_PLAYER_TITLE_LENGTH = 60
INVALID_TOKEN_MESSAGE = "ListenBrainz does not accept the token in PLAYREC_LISTENBRAINZ_TOKEN"

T = TypeVar("T")

_MBID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_PLAYLIST_PATH = re.compile(rf"/playlist/({_MBID})", re.I)


class Settings(LabsSettings):
    listenbrainz_token: str = ""
    listenbrainz_api_url: str = "https://api.listenbrainz.org/1"


class _Mapping(msgspec.Struct):
    recording_mbid: str | None = None


class _Recording(msgspec.Struct):
    artist_name: str
    track_name: str
    # Statistics have the id here; a listen has it in `mbid_mapping`.
    recording_mbid: str | None = None
    mbid_mapping: _Mapping | None = None

    def to_track_ref(self) -> TrackRef:
        mbid = (self.mbid_mapping or self).recording_mbid
        return TrackRef(title=self.track_name, artists=(self.artist_name,), mbid=mbid)


class _Listen(msgspec.Struct):
    listened_at: int
    track_metadata: _Recording


class _Payload(msgspec.Struct):
    listens: list[_Listen] = []
    recordings: list[_Recording] = []


class _ResponseBody(msgspec.Struct):
    payload: _Payload


class _Entry(msgspec.Struct):
    identifier: list[str] | str = ""
    title: str | None = None
    creator: str | None = None

    def to_track_ref(self) -> TrackRef:
        match = re.search(RECORDING_URL_PREFIX + f"({_MBID})", str(self.identifier))
        artists = (self.creator,) if self.creator else ()
        return TrackRef(title=self.title, artists=artists, mbid=match[1] if match else None)


class _Playlist(msgspec.Struct):
    identifier: str = ""
    title: str | None = None
    annotation: str | None = None
    track: list[_Entry] = []


class _Jspf(msgspec.Struct):
    playlist: _Playlist


class _Playlists(msgspec.Struct):
    playlists: list[_Jspf]
    playlist_count: int = 0


class _Token(msgspec.Struct):
    user_name: str | None = None


class _Created(msgspec.Struct):
    playlist_mbid: str


class _ApiClient(HttpClient):
    # The length of ListenBrainz's rate limit window.
    max_retry_after_seconds = 10
    requires_contact = True

    def get_error(self, response: HttpResponse) -> ServiceError | None:
        return (
            ServiceError(INVALID_TOKEN_MESSAGE)
            if response.status == 401
            else super().get_error(response)
        )


class ListenBrainz(Listens, Saves):
    """Reads ListenBrainz links and listening histories, and saves playlists."""

    name = "ListenBrainz"
    settings = Settings
    domains = ("listenbrainz.org",)
    kinds = ("user", "playlist")
    has_names_in_links = True

    def __init__(self, session: Session, settings: Settings) -> None:
        self._api = _ApiClient(session, self.name, settings.listenbrainz_api_url)
        self._api.interval = settings.listenbrainz_interval
        self._labs = LabsClient(session, settings)
        self._base_url = URL(settings.listenbrainz_api_url)
        self._max_tracks = settings.link_max_tracks
        token = settings.listenbrainz_token
        self._auth_headers = {"Authorization": f"Token {token}"} if token else {}

    @staticmethod
    def parse_url(host: str, path: str, query: str) -> tuple[str, str] | None:
        if match := _PLAYLIST_PATH.match(path):
            return "playlist", match[1].lower()
        match path.split("/"):
            case ["", "user", name, *_] if is_user_name(unquote(name)):
                return "user", unquote(name)
        return None

    @property
    def setup_advice(self) -> str | None:
        advice = (
            f"To save lists, set PLAYREC_LISTENBRAINZ_TOKEN to the token at {SITE_URL}/settings"
        )
        return None if self._auth_headers else advice

    def get_probes(self) -> list[Probe]:
        charts_url = self._base_url / "stats/sitewide/recordings" % {"count": 1}
        return [
            Probe(
                self.name,
                "It reads users and playlists.",
                lambda: self._fetch_statistics(charts_url),
            ),
            Probe("ListenBrainz Labs", "It finds songs to play and save.", self._labs.send_probe),
            Probe(
                "ListenBrainz token",
                "It saves playlists.",
                self._fetch_operator_name,
                self.setup_advice,
            ),
        ]

    async def read(self, link: Link, allow_private: bool) -> Playlist:
        if link.kind == "user":
            # The listens themselves are counted, since the site's statistics can be weeks old.
            play_counts = Counter(
                row.track_metadata.to_track_ref() for row in await self._fetch_listens(link.id)
            )
            return Playlist(tuple(track for track, _ in play_counts.most_common(TOP_SONG_COUNT)))
        headers = self._auth_headers if allow_private else {}
        url = self._base_url / "playlist" / link.id
        playlist = (await self._api.fetch_json(url, _Jspf, headers=headers)).playlist
        tracks = tuple(entry.to_track_ref() for entry in playlist.track[: self._max_tracks])
        return Playlist(
            tracks, playlist.title, build_truncation_notes(len(tracks), len(playlist.track))
        )

    async def fetch_play_history(self, user: str) -> Playlist:
        listens: list[_Listen] = []
        for _ in range(MAX_PAGES):
            page = await self._fetch_listens(
                user, before=listens[-1].listened_at if listens else None
            )
            if not page:
                break
            listens += page
        rows, notes = [listen.track_metadata for listen in listens], []
        if page:
            url = self._base_url / "stats/user" / user / "recordings"
            rows += await self._fetch_statistics(url % {"range": "all_time", "count": PAGE_SIZE})
            notes.append(
                f"Only the last {len(listens):,} listens and the most played songs were read from "
                "ListenBrainz."
            )
        return Playlist(
            tuple(dict.fromkeys(row.to_track_ref() for row in rows)), notes=tuple(notes)
        )

    async def build_player_url(self, songs: Sequence[Song], title: str) -> str:
        """Return the URL that plays `songs` under `title` in ListenBrainz's player."""
        # One malformed id would fail the whole page.
        valid_mbids = [
            mbid for mbid in await self._labs.fetch_mbids(songs) if re.fullmatch(_MBID, mbid or "")
        ]
        if not (mbids := [mbid for mbid in dict.fromkeys(valid_mbids) if mbid][:MAX_PLAYER_TRACKS]):
            raise ServiceError("ListenBrainz knows none of these songs, so it cannot play them")
        query = {"recording_mbids": ",".join(mbids), "name": title[:MAX_PLAYER_TITLE_LENGTH]}
        if len(mbids) < len(songs):
            query["desc"] = f"{len(mbids)} of the list's {len(songs)} songs"
        parameters = {name: value for name, value in query.items() if value}
        query_string = urlencode(parameters, safe=",", errors="replace", quote_via=quote)
        return f"{SITE_URL}/player/?{query_string}"

    async def resolve_song_ids(self, songs: Sequence[Song], library: Library) -> list[str | None]:
        return await self._labs.fetch_mbids(songs)

    async def find_playlist(self, playlist: NewPlaylist) -> str | None:
        url = self._base_url / "user" / await self._fetch_operator_name() / "playlists"
        for offset in range(0, MAX_PAGES * PLAYLISTS_PAGE_SIZE, PLAYLISTS_PAGE_SIZE):
            query = {"count": PLAYLISTS_PAGE_SIZE, "offset": offset}
            page = await self._api.fetch_json(url % query, _Playlists, headers=self._auth_headers)
            for row in page.playlists:
                if playlist.idempotency_key in (row.playlist.annotation or ""):
                    return row.playlist.identifier.rstrip("/").rpartition("/")[2]
            if offset + PLAYLISTS_PAGE_SIZE >= page.playlist_count:
                break
        return None

    async def create_playlist(self, playlist: NewPlaylist) -> str:
        jspf = {
            "title": playlist.title,
            "annotation": playlist.description,
            "track": _build_jspf_tracks(playlist.ids),
            "extension": {PLAYLIST_EXTENSION: {"public": playlist.public}},
        }
        created = await self._api.fetch_json(
            self._base_url / "playlist/create",
            _Created,
            headers=self._auth_headers,
            json={"playlist": jspf},
            idempotent=False,
        )
        return created.playlist_mbid

    async def finalize_playlist(self, playlist_id: str, playlist: NewPlaylist) -> str:
        """Add the songs that `playlist_id` lacks, as after an attempt during a Labs outage."""
        url, headers = self._base_url / "playlist" / playlist_id, self._auth_headers
        existing = await self._api.fetch_json(
            url % {"fetch_metadata": "false"}, _Jspf, headers=headers
        )
        present = {entry.to_track_ref().mbid for entry in existing.playlist.track}
        absent = [mbid for mbid in playlist.ids if mbid not in present]
        for start in range(0, len(absent), ADD_BATCH_SIZE):
            jspf = {
                "playlist": {"track": _build_jspf_tracks(absent[start : start + ADD_BATCH_SIZE])}
            }
            await self._api.fetch_json(
                url / "item/add", object, headers=headers, json=jspf, idempotent=False
            )
        return f"{SITE_URL}/playlist/{playlist_id}"

    async def _fetch_operator_name(self) -> str:
        url = self._base_url / "validate-token"
        if name := (await self._api.fetch_json(url, _Token, headers=self._auth_headers)).user_name:
            return name
        raise ServiceError(INVALID_TOKEN_MESSAGE)

    async def _fetch_listens(self, user: str, before: int | None = None) -> list[_Listen]:
        query = {"count": PAGE_SIZE} | ({"max_ts": before} if before else {})
        url = self._base_url / "user" / user / "listens" % query
        return (await self._api.fetch_json(url, _ResponseBody)).payload.listens

    async def _fetch_statistics(self, url: URL) -> list[_Recording]:
        response = await self._api.fetch(url)
        # HTTP 204 means that the statistics are not computed yet.
        if response.status == 204:
            return []
        if error := self._api.get_error(response):
            raise error
        return self._api.decode_json(response.body, _ResponseBody).payload.recordings


def _build_jspf_tracks(mbids: Sequence[str]) -> list[dict[str, list[str]]]:
    return [{"identifier": [RECORDING_URL_PREFIX + mbid]} for mbid in mbids]
