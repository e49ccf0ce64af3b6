"""A loopback server with the routes of Jellyfin that playrec calls."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

USER, USER_ID, API_KEY = "operator", "user-1", "secret-api-key"


def build_item(index: int, artist: str, title: str, play_count: int = 0) -> dict[str, object]:
    return {
        "Id": f"song-{index}",
        "Name": title,
        "Artists": [artist],
        "ArtistItems": [{"Id": f"artist-{artist}", "Name": artist}],
        "Album": f"Album {index // 10}",
        "AlbumId": f"album-{index // 10}",
        "Genres": ["Rock"],
        "ProductionYear": 1990,
        "RunTimeTicks": 1_800_000_000,
        "UserData": {"PlayCount": play_count, "IsFavorite": False},
    }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] != f'MediaBrowser Token="{API_KEY}"':
            return self.send_json(None, 401)
        url, server = urlsplit(self.path), self.server
        query = dict(parse_qsl(url.query))
        if url.path == "/Users":
            return self.send_json([{"Id": USER_ID, "Name": USER}])
        assert query["userId"] == USER_ID
        if url.path != "/Items":
            item_ids = server.playlists[url.path.split("/")[2]]["Ids"]
            return self.send_json({"Items": [{"Id": item_id} for item_id in item_ids]})
        if query["includeItemTypes"] == "Playlist":
            items = [{"Id": key, "Name": row["Name"]} for key, row in server.playlists.items()]
            return self.send_json({"Items": items})
        start = int(query["startIndex"])
        if start and server.later_page_status:
            page = {"Items": [], "TotalRecordCount": len(server.items)}
            return self.send_json(page, server.later_page_status)
        items = server.items[start : start + int(query["limit"])]
        return self.send_json({"Items": items, "TotalRecordCount": len(server.items)})

    def do_POST(self):
        playlist_id = uuid4().hex
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.playlists[playlist_id] = json.loads(body)
        self.send_json({"Id": playlist_id})

    def do_DELETE(self):
        del self.server.playlists[self.path.removeprefix("/Items/")]
        self.send_response(204)
        self.end_headers()

    def send_json(self, value, status=200):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


@contextmanager
def run_jellyfin(items):
    """Serve `items`. If `later_page_status` is set, pages after the first are empty and have it."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.items, server.playlists, server.later_page_status = items, {}, None
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
