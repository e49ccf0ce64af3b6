"""ws.audioscrobbler.com, which sends numbers as strings and a single row without a list."""

import math

from aiohttp import web

from tests.fakes.server import FakeServer


def build_error(status, code):
    return web.json_response({"error": code, "message": "Refused"}, status=status)


def serialize_tracks(songs):
    rows = [{"name": song.title, "mbid": "", "artist": {"name": song.artist}} for song in songs]
    return {"track": rows[0] if len(rows) == 1 else rows}


class FakeLastFm(FakeServer):
    key = "the-lastfm-key"

    def __init__(self):
        super().__init__()
        self.albums = {}  # Songs, by artist and album.
        self._users = {}

    def add_user(self, name, recent, older=(), hidden=False):
        """Add `recent` and `older` Songs, most played first, and return the profile link."""
        self._users[name.lower()] = list(recent), list(older), hidden
        return f"https://www.last.fm/user/{name}"

    def build_routes(self):
        return [web.get("/2.0/", self._dispatch_method)]

    async def _dispatch_method(self, request):
        query = request.query
        if query.get("api_key") != self.key:
            return build_error(403, 10)
        match query["method"]:
            case "chart.gettoptracks":
                return web.json_response({"tracks": serialize_tracks([])})
            case "album.getinfo" if songs := self.albums.get((query["artist"], query["album"])):
                return web.json_response({"album": {"tracks": serialize_tracks(songs)}})
            case "user.gettoptracks" if user := self._users.get(query["user"].lower()):
                return self._get_top_tracks(query, *user)
        return build_error(404, 6)

    def _get_top_tracks(self, query, recent, older, hidden):
        if hidden:
            return build_error(403, 17)
        songs = recent + older if query["period"] == "overall" else recent
        limit, page = min(1000, int(query.get("limit", 50))), int(query.get("page", 1))
        paging = {"page": str(page), "totalPages": str(math.ceil(len(songs) / limit))}
        rows = serialize_tracks(songs[(page - 1) * limit : page * limit])
        return web.json_response({"toptracks": {**rows, "@attr": paging}})
