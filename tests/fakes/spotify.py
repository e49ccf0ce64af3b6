"""api.spotify.com, as a Personal app sees it."""

import html

from aiohttp import web

from tests.fakes.music import EPISODE, Collection, Song, build_spotify_id
from tests.fakes.server import FakeServer


def build_error(status, message):
    return web.json_response({"error": {"status": status, "message": message}}, status=status)


def serialize_track(song):
    if song == EPISODE:
        return {
            "type": "episode",
            "id": build_spotify_id("episode"),
            "name": "Talk",
            "track": False,
        }
    if song is None:
        return None
    return {
        "type": "track",
        "track": True,
        "id": None if song.local else song.id,
        "uri": f"spotify:local:{song.artist}::{song.title}:200" if song.local else song.uri,
        "name": song.title,
        "duration_ms": {"totalMilliseconds": 200_000} if song.local else 200_000,
        "artists": [
            {"id": None if song.local else build_spotify_id(name), "name": name}
            for name in song.artists
        ],
        "external_ids": {"isrc": song.isrc} if song.isrc else {},
    }


class FakeSpotify(FakeServer):
    def __init__(self, accounts):
        super().__init__()
        self.collections = {}  # By kind and id.
        self.tracks = {}
        self.row_key = "item"  # Older apps get "track".
        self.has_batches = True
        self.has_top_tracks = False
        self.next_url = None  # Replaces every page's `next`.
        self.library = []  # The ids of the operator's own and followed playlists, newest first.
        self.has_library_endpoint = True
        self.exhausted_endpoints = set()  # First path segments whose quota is exhausted.
        self._accounts = accounts

    @property
    def saved(self):
        """The playlists in the operator's library, oldest first."""
        return [self.collections["playlist", key] for key in reversed(self.library)]

    def add_tracks(self, rows):
        self.tracks.update({row.id: row for row in rows if isinstance(row, Song)})

    def add_playlist(self, name, rows, public=True, by_spotify=False, key=None):
        """Add `rows` (Songs, EPISODE or UNAVAILABLE) as a playlist, and return its link."""
        key = key or (
            "37i9dQZ" + build_spotify_id(name)[7:] if by_spotify else build_spotify_id(name)
        )
        return self._add_collection("playlist", key, Collection(name, rows, public))

    def add_album(self, name, rows):
        return self._add_collection("album", build_spotify_id(name), Collection(name, rows))

    def add_artist(self, name, rows):
        return self._add_collection("artist", build_spotify_id(name), Collection(name, rows))

    def throttle(self, seconds, *, quota=False, times=1, after=0):
        """Fail `times` requests with a Retry-After of `seconds`, once `after` are served."""
        reason = {"reason": "QUOTA_EXCEEDED"} if quota else {}
        body = {"error": {"status": 429, "message": "Too many requests", **reason}}
        headers = {"Retry-After": str(seconds)}
        self.queue_response(429, times=times, after=after, headers=headers, json=body)

    def build_routes(self):
        return [web.route("*", "/v1/{path:.*}", self._handle_request)]

    def _add_collection(self, kind, key, collection):
        self.collections[kind, key] = collection
        self.add_tracks(collection.rows)
        return f"https://open.spotify.com/{kind}/{key}?si=4f2a9c"

    async def _handle_request(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        principal = self._accounts.access_tokens.get(token)
        if principal is None:
            return build_error(401, "The access token expired")
        path = request.match_info["path"].split("/")
        if path[0] in self.exhausted_endpoints:
            body = {"error": {"status": 429, "reason": "QUOTA_EXCEEDED"}}
            return web.json_response(body, status=429, headers={"Retry-After": "7200"})
        if request.method != "GET":
            return await self._handle_write(request, principal, path)
        match path:
            case ["me"] if principal == "user":
                return web.json_response({"id": "operator"})
            case ["me", "playlists"] if principal == "user":
                return self._paginate(request, map(self._serialize_summary, self.library))
            case ["tracks"]:
                return self._get_tracks(request.query["ids"].split(","))
            case ["tracks", key] if key in self.tracks:
                return web.json_response(serialize_track(self.tracks[key]))
            case ["search"]:
                matches = self._search_tracks(request.query["q"])
                return self._paginate(
                    request, map(serialize_track, matches), max_limit=10, wrapper_key="tracks"
                )
            case [kinds, key, *subpath] if (kinds[:-1], key) in self.collections:
                return self._get_collection(request, principal, kinds[:-1], key, subpath)
        return build_error(404, "Resource not found")

    async def _handle_write(self, request, principal, path):
        body = await request.json() if request.method == "POST" else {}
        is_public = body.get("public", True)
        if path[0] == "playlists":
            is_public = self.collections["playlist", path[1]].public
        scope = "playlist-modify-public" if is_public else "playlist-modify-private"
        if principal != "user" or scope not in self._accounts.scope:
            return build_error(403, "Insufficient client scope")
        match request.method, path:
            case "POST", ["me", "playlists"]:
                key = build_spotify_id(f"saved {len(self.collections)}")
                playlist = Collection(body["name"], [], body.get("public", True), owner="operator")
                playlist.description = html.escape(body.get("description", ""))
                self._add_collection("playlist", key, playlist)
                self.library.insert(0, key)
                return web.json_response(self._serialize_summary(key), status=201)
            case "POST", ["playlists", key, "items"] if len(body["uris"]) <= 100:
                for track_id in (uri.removeprefix("spotify:track:") for uri in body["uris"]):
                    song = self.tracks.get(track_id) or Song("Artist", "Title", id=track_id)
                    self.collections["playlist", key].rows.append(song)
                return web.json_response({"snapshot_id": "abc"}, status=201)
            case "DELETE", ["me", "library"] if self.has_library_endpoint:
                self.library.remove(request.query["uris"].removeprefix("spotify:playlist:"))
                return web.Response()
            case "DELETE", ["playlists", key, "followers"] if not self.has_library_endpoint:
                self.library.remove(key)
                return web.Response()
        return build_error(403, "Forbidden")

    def _serialize_summary(self, key):
        collection = self.collections["playlist", key]
        return {"id": key, "description": collection.description, "owner": {"id": collection.owner}}

    def _search_tracks(self, query):
        """Match `query` by ISRC, or else by artist alone, as loosely as the real search."""
        if query.startswith("isrc:"):
            return [song for song in self.tracks.values() if f"isrc:{song.isrc}" == query]
        name = query.rpartition("artist:")[2].strip('"')
        return [song for song in self.tracks.values() if name.lower() in song.artist.lower()]

    def _get_tracks(self, ids):
        if not self.has_batches:
            return build_error(403, "Forbidden")
        if len(ids) > 50:
            return build_error(400, "Too many ids requested")
        return web.json_response({"tracks": [serialize_track(self.tracks.get(key)) for key in ids]})

    def _get_collection(self, request, principal, kind, key, subpath):
        collection = self.collections[kind, key]
        if key.startswith("37i9dQZ") or (collection.public is False and principal == "app"):
            return build_error(404, "Resource not found")
        tracks = list(map(serialize_track, collection.rows))
        match kind, subpath:
            case _, []:
                public = {"public": collection.public} if kind == "playlist" else {}
                return web.json_response({"id": key, "name": collection.name, **public})
            case "playlist", ["items"] if principal == "app":
                return build_error(401, "Valid user authentication required")
            case "playlist", ["items"]:
                return self._paginate(
                    request, [{"added_by": None, self.row_key: track} for track in tracks]
                )
            case "album", ["tracks"]:
                return self._paginate(request, tracks)
            case "artist", ["top-tracks"] if self.has_top_tracks:
                return web.json_response({"tracks": tracks[:10]})
        return build_error(403, "Forbidden")

    def _paginate(self, request, rows, max_limit=50, wrapper_key=None):
        rows = list(rows)
        limit, offset = int(request.query.get("limit", 20)), int(request.query.get("offset", 0))
        if limit > max_limit:
            return build_error(400, "Invalid limit")
        end = offset + limit
        next_url = self.next_url or str(request.url % {"offset": end, "limit": limit})
        page = {
            "items": rows[offset:end],
            "limit": limit,
            "offset": offset,
            "total": len(rows),
            "next": next_url if end < len(rows) else None,
        }
        return web.json_response({wrapper_key: page} if wrapper_key else page)
