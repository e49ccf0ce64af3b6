"""itunes.apple.com/lookup, which responds as text/javascript and has a store per country."""

import json

from aiohttp import web

from tests.fakes.music import Collection
from tests.fakes.server import FakeServer


class FakeApple(FakeServer):
    def __init__(self):
        super().__init__()
        self._stores = {}

    def add(self, kind, name, rows, country="us", key=None):
        """Add `rows` as a "song", "album" or "artist" (`kind`), and return its link."""
        key = key or str(1_400_000_000 + len(self._stores))
        self._stores[country, key] = kind, Collection(name, rows)
        return f"https://music.apple.com/{country}/{kind}/{name.lower().replace(' ', '-')}/{key}"

    def build_routes(self):
        return [web.get("/lookup", self._lookup)]

    async def _lookup(self, request):
        query, results = request.query, []
        if entry := self._stores.get((query.get("country", "us"), query["id"])):
            kind, collection = entry
            if kind == "album":
                results.append({"wrapperType": "collection", "collectionName": collection.name})
            if kind == "artist":
                results.append({"wrapperType": "artist", "artistName": collection.name})
            if kind == "song" or query.get("entity") == "song":
                results += [
                    {"wrapperType": "track", "artistName": song.artist, "trackName": song.title}
                    for song in collection.rows[: int(query.get("limit", 50))]
                ]
        body = json.dumps({"resultCount": len(results), "results": results})
        return web.Response(text=f"\n\n\n{body}\n\n", content_type="text/javascript")
