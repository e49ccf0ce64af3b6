"""YouTube's oEmbed, and its Data API."""

from aiohttp import web
from yarl import URL

from tests.fakes.music import Collection, build_spotify_id
from tests.fakes.server import FakeServer


def build_error(status, reason, message=""):
    body = {"error": {"code": status, "message": message, "errors": [{"reason": reason}]}}
    return web.json_response(body, status=status)


def serialize_row(song):
    if song is None:
        return {"snippet": {"title": "Deleted video", "channelTitle": "Curator"}}
    owner = {"channelTitle": "Curator", "videoOwnerChannelTitle": f"{song.artist} - Topic"}
    return {"snippet": {"title": song.title, **owner}}


class FakeYouTube(FakeServer):
    key = "the-youtube-key"

    def __init__(self):
        super().__init__()
        self.has_quota = True
        self._videos = {}
        self._playlists = {}

    def add_video(self, title, channel, embeddable=True, key=None):
        key = key or build_spotify_id(title)[:11]
        self._videos[key] = title, channel, embeddable
        return f"https://youtu.be/{key}?si=4f2a9c"

    def add_playlist(self, name, rows, public=True, key=None):
        """Add `rows` and return the link. Mixes (`key` RD..., not RDCLAK...) are endless."""
        key = key or f"PL{build_spotify_id(name)}"
        self._playlists[key] = Collection(name, rows, public)
        return f"https://music.youtube.com/playlist?list={key}&si=4f2a9c"

    def build_routes(self):
        return [
            web.get("/oembed", self._get_oembed),
            web.get("/youtube/v3/{resource}", self._list_resource),
        ]

    async def _get_oembed(self, request):
        video = self._videos.get(URL(request.query["url"]).query["v"])
        if video is None:
            return web.Response(status=400, text="Bad Request")
        title, channel, embeddable = video
        if not embeddable:
            return web.Response(status=401, text="Unauthorized")
        return web.json_response({"title": title, "author_name": channel, "type": "video"})

    async def _list_resource(self, request):
        query = request.query
        if query.get("key") != self.key:
            return build_error(400, "badRequest", "API key not valid. Please pass a valid API key.")
        if not self.has_quota:
            return build_error(403, "quotaExceeded")
        if request.match_info["resource"] == "videos":
            title, channel, _ = self._videos[query["id"]]
            snippet = {"title": title, "channelTitle": channel}
            return web.json_response({"items": [{"snippet": snippet}]})
        key = query.get("id") or query["playlistId"]
        playlist = self._playlists.get(key)
        if playlist is None or not playlist.public:
            return build_error(404, "playlistNotFound")
        if request.match_info["resource"] == "playlists":
            return web.json_response({"items": [{"snippet": {"title": playlist.name}}]})
        start = int(query.get("pageToken", "P0")[1:])
        end = start + min(50, int(query.get("maxResults", 5)))
        page = {
            "items": list(map(serialize_row, playlist.rows[start:end])),
            "pageInfo": {"totalResults": len(playlist.rows)},
        }
        if end < len(playlist.rows) or (key.startswith("RD") and not key.startswith("RDCLAK")):
            page["nextPageToken"] = f"P{end if end < len(playlist.rows) else 0}"
        return web.json_response(page)
