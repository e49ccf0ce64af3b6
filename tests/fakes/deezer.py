"""api.deezer.com, whose errors come with HTTP 200 and whose pages may be short."""

from aiohttp import web

from tests.fakes.music import Collection
from tests.fakes.server import FakeServer


def build_error(kind, message, code):
    return {"error": {"type": kind, "message": message, "code": code}}


def serialize_track(song):
    return {"title": song.title, "isrc": song.isrc or "", "artist": {"name": song.artist}}


class FakeDeezer(FakeServer):
    def __init__(self):
        super().__init__()
        self.collections = {}

    def add(self, kind, name, rows, public=True, key=None):
        """Add `rows` (Songs, or UNAVAILABLE if region-blocked), and return the link."""
        key = key or str(900_000 + len(self.collections))
        self.collections[kind, key] = Collection(name, rows, public)
        return f"https://www.deezer.com/en/{kind}/{key}"

    def add_playlist(self, name, rows, public=True):
        return self.add("playlist", name, rows, public)

    def throttle(self, times=1, after=0):
        """Fail `times` requests with a quota error, once `after` have been served."""
        body = build_error("Exception", "Quota limit exceeded", 4)
        self.queue_response(200, times=times, after=after, json=body)

    def build_routes(self):
        return [
            web.get("/{kind}/{key}", self._handle_get),
            web.get("/{kind}/{key}/{subresource}", self._handle_get),
        ]

    async def _handle_get(self, request):
        return web.json_response(self._build_body(request, **request.match_info))

    def _build_body(self, request, kind, key, subresource=None):
        collection = self.collections.get((kind, key))
        if collection is None or subresource not in (None, "top" if kind == "artist" else "tracks"):
            return build_error("DataException", "no data", 800)
        if not collection.public:
            return build_error("OAuthException", "An active access token must be used", 200)
        if kind == "track":
            return serialize_track(collection.rows[0])
        if subresource is None:
            return {"name" if kind == "artist" else "title": collection.name}
        start = int(request.query.get("index", 0))
        end = start + min(100, int(request.query.get("limit", 25)))
        page = {"data": [serialize_track(row) for row in collection.rows[start:end] if row]}
        next_page = (
            {"next": str(request.url % {"index": end})} if end < len(collection.rows) else {}
        )
        return {**page, "total": len(collection.rows), **next_page}
