"""api.reccobeats.com: at most 40 ids per request; results are unordered and omit unknown ids."""

import uuid

from aiohttp import web

from tests.fakes.server import FakeServer


class FakeReccoBeats(FakeServer):
    def __init__(self):
        super().__init__()
        self.features = {}  # By Spotify id.
        self.requested_ids = []

    def build_routes(self):
        return [web.get("/v1/audio-features", self._get_features)]

    async def _get_features(self, request):
        ids = request.query["ids"].split(",")
        if len(ids) > 40:
            return web.json_response({"error": "size must be between 1 and 40"}, status=400)
        self.requested_ids += ids
        content = [
            {
                "id": str(uuid.uuid5(uuid.NAMESPACE_URL, key)),
                "href": f"https://open.spotify.com/track/{key}",
                **self.features[key],
            }
            for key in reversed(ids)
            if key in self.features
        ]
        return web.json_response({"content": content})
