"""open.spotify.com/embed, which serves the collections of FakeSpotify."""

import json

from aiohttp import web

from tests.fakes.music import EPISODE, build_spotify_id
from tests.fakes.server import FakeServer


def serialize_row(song):
    if song == EPISODE:
        return {
            "uri": f"spotify:episode:{build_spotify_id('episode')}",
            "title": "Talk",
            "subtitle": "",
        }
    return {"uri": song.uri, "title": song.title, "subtitle": ",\u00a0".join(song.artists)}


class FakeEmbed(FakeServer):
    def __init__(self, spotify):
        super().__init__()
        self._spotify = spotify

    def build_routes(self):
        return [web.get("/embed/{kind}/{key}", self._render_page)]

    def _find_entity(self, kind, key):
        if kind == "track" and (song := self._spotify.tracks.get(key)):
            artists = [{"name": name} for name in song.artists]
            return {"uri": song.uri, "name": song.title, "title": song.title, "artists": artists}
        collection = self._spotify.collections.get((kind, key))
        if collection is None or collection.public is False:
            return None
        rows = [serialize_row(row) for row in collection.rows if row][
            : 10 if kind == "artist" else 100
        ]
        return {"type": kind, "name": collection.name, "subtitle": "Owner", "trackList": rows}

    async def _render_page(self, request):
        entity = self._find_entity(**request.match_info)
        props = {"state": {"data": {"entity": entity}}} if entity else {"status": 404}
        # Next.js escapes this character, so that no title can close the script.
        data = json.dumps({"props": {"pageProps": props}}).replace("<", "\\u003c")
        script = f'<script id="__NEXT_DATA__" type="application/json">{data}</script>'
        return web.Response(text=f"<html><body>{script}</body></html>", content_type="text/html")
