"""api.listenbrainz.org and its Labs."""

import re
import uuid
from collections import Counter

from aiohttp import web

from tests.fakes.music import Collection
from tests.fakes.server import FakeServer

RECORDING_URL_PREFIX = "https://musicbrainz.org/recording/"
JSPF_EXTENSION = "https://musicbrainz.org/doc/jspf#playlist"
LAST_LISTEN_TIMESTAMP = 1_798_000_000


def build_error(status):
    return web.json_response({"code": status, "error": "Refused"}, status=status)


def serialize_names(song):
    return {"artist_name": song.artist, "track_name": song.title}


def serialize_entry(row):
    if isinstance(row, str):
        return {"identifier": [RECORDING_URL_PREFIX + row]}
    return {
        "identifier": [RECORDING_URL_PREFIX + row.mbid],
        "title": row.title,
        "creator": row.artist,
    }


def parse_mbids(jspf):
    return [
        str(uuid.UUID(row["identifier"][0].removeprefix(RECORDING_URL_PREFIX)))
        for row in jspf["track"]
    ]


def build_lookup_key(artist, title):
    return re.sub(r"\W", "", artist + title).lower()


class FakeListenBrainz(FakeServer):
    token = "the-listenbrainz-token"

    def __init__(self):
        super().__init__()
        self.has_statistics = True
        self.playlists = {}  # A saved playlist's rows are MBIDs.
        self._listens = {}

    @property
    def saved(self):
        return [playlist for playlist in self.playlists.values() if playlist.owner == "operator"]

    def add_user(self, name, listens):
        """Add `listens`, a Song per play with the latest first, and return the profile link."""
        self._listens[name] = list(listens)
        return f"https://listenbrainz.org/user/{name.replace(' ', '%20')}/"

    def add_playlist(self, name, rows, public=True):
        key = self._add_collection(Collection(name, rows, public))
        return f"https://listenbrainz.org/playlist/{key}/"

    def throttle(self, seconds):
        """Fail the next request with a rate limit that resets in `seconds`."""
        headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset-In": str(seconds)}
        self.queue_response(429, headers=headers, json={"code": 429, "error": "Too many requests"})

    def build_routes(self):
        return [
            web.post("/1/playlist/create", self._create_playlist),
            web.post("/1/playlist/{key}/item/add", self._add_items),
            web.get("/1/{path:.*}", self._handle_get),
        ]

    def _add_collection(self, collection):
        key = str(uuid.UUID(int=len(self.playlists) + 1))
        self.playlists[key] = collection
        return key

    def _is_operator(self, request):
        return request.headers.get("Authorization") == f"Token {self.token}"

    async def _handle_get(self, request):
        if not re.fullmatch(r"\w+/\S+ \( .+ \)", request.headers["User-Agent"]):
            return build_error(403)
        query, is_operator = request.query, self._is_operator(request)
        match request.match_info["path"].split("/"):
            case ["validate-token"]:
                name = {"user_name": "operator"} if is_operator else {}
                return web.json_response({"code": 200, "valid": is_operator, **name})
            case ["user", name, "listens"] if name in self._listens:
                return web.json_response({"payload": self._get_listens_page(name, query)})
            case ["stats", "sitewide", "recordings"]:
                return web.json_response({"payload": {"recordings": []}})
            case ["stats", "user", name, "recordings"] if name in self._listens:
                return (
                    self._get_statistics(name) if self.has_statistics else web.Response(status=204)
                )
            case ["user", "operator", "playlists"]:
                return web.json_response(self._list_operator_playlists(is_operator, query))
            case ["playlist", key] if key in self.playlists:
                playlist = self.playlists[key]
                tracks = list(map(serialize_entry, playlist.rows))
                if playlist.public or is_operator:
                    return web.json_response(
                        {"playlist": {"title": playlist.name, "track": tracks}}
                    )
        return build_error(404)

    def _get_listens_page(self, name, query):
        listens = [
            {
                "listened_at": LAST_LISTEN_TIMESTAMP - 200 * age,
                "track_metadata": {
                    **serialize_names(song),
                    **({} if song.local else {"mbid_mapping": {"recording_mbid": song.mbid}}),
                },
            }
            for age, song in enumerate(self._listens[name])
            if LAST_LISTEN_TIMESTAMP - 200 * age
            < int(query.get("max_ts", LAST_LISTEN_TIMESTAMP + 1))
        ]
        return {"listens": listens[: min(1000, int(query.get("count", 25)))]}

    def _get_statistics(self, name):
        play_counts = Counter((song.artist, song.title, song.mbid) for song in self._listens[name])
        rows = [
            {"artist_name": artist, "track_name": title, "recording_mbid": mbid}
            for (artist, title, mbid), _ in play_counts.most_common(1000)
        ]
        return web.json_response({"payload": {"recordings": rows}})

    def _list_operator_playlists(self, is_operator, query):
        url_prefix = "https://listenbrainz.org/playlist/"
        rows = [
            {"playlist": {"identifier": url_prefix + key, "annotation": playlist.description}}
            for key, playlist in self.playlists.items()
            if playlist.owner == "operator" and (playlist.public or is_operator)
        ]
        start = int(query.get("offset", 0))
        page = rows[start : start + int(query.get("count", 25))]
        return {"playlists": page, "playlist_count": len(rows)}

    async def _add_items(self, request):
        mbids = parse_mbids((await request.json())["playlist"])
        if not self._is_operator(request) or len(mbids) > 100:
            return build_error(400)
        self.playlists[request.match_info["key"]].rows += mbids
        return web.json_response({"status": "ok"})

    async def _create_playlist(self, request):
        if not self._is_operator(request):
            return build_error(401)
        jspf = (await request.json())["playlist"]
        mbids = parse_mbids(jspf)
        public = jspf["extension"][JSPF_EXTENSION]["public"]
        playlist = Collection(jspf["title"], mbids, public, jspf.get("annotation", ""), "operator")
        return web.json_response({"status": "ok", "playlist_mbid": self._add_collection(playlist)})


class FakeLabs(FakeServer):
    def __init__(self):
        super().__init__()
        self.songs = []  # Songs in MusicBrainz. A `local` song has no Spotify id.

    def build_routes(self):
        return [
            web.post("/acr-lookup/json", self._look_up_names),
            web.post("/spotify-id-from-mbid/json", self._look_up_spotify_ids),
        ]

    async def _look_up_names(self, request):
        """Omit misses, and return only the last of the rows that share a lookup key."""
        requested = {
            build_lookup_key(row["artist_credit_name"], row["recording_name"]): index
            for index, row in enumerate(await request.json())
        }
        return web.json_response(
            [
                {"index": requested[key], "recording_mbid": song.mbid}
                for song in reversed(self.songs)
                if (key := build_lookup_key(song.artist, song.title)) in requested
            ]
        )

    async def _look_up_spotify_ids(self, request):
        requested = {row["recording_mbid"] for row in await request.json()}
        return web.json_response(
            [
                {"recording_mbid": song.mbid, "spotify_track_ids": [] if song.local else [song.id]}
                for song in self.songs
                if song.mbid in requested
            ]
        )
