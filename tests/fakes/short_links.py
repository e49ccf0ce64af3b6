"""The short-link hosts, each as a path prefix of one server."""

from urllib.parse import quote

from aiohttp import web

from tests.fakes.server import FakeServer


class FakeShortLinks(FakeServer):
    def __init__(self):
        super().__init__()
        self._responses = {}

    def add(self, target, host="spotify.link"):
        """Return a short link on `host` that redirects to `target`."""
        prefix = "s/" if host in ("open.spotify.com", "link.deezer.com") else ""
        path = f"{host}/{prefix}Code{len(self._responses)}"
        if host == "link.deezer.com":
            target = f"{self.url}/{host}/?awf=1&dest={quote(target, safe='')}&iwf=1"
        self._responses[path] = {"status": 307, "headers": {"Location": target}}
        return f"https://{path}"

    def add_scripted(self, target):
        """Return a spotify.link whose landing page redirects to `target` by script."""
        page = f'<a href="https://www.spotify.com/download"></a><script>go("{target}")</script>'
        path = f"spotify.app.link/Page{len(self._responses)}"
        self._responses[path] = {"text": page, "content_type": "text/html"}
        return self.add(f"{self.url}/{path}")

    def build_routes(self):
        return [web.get("/{path:.*}", self._handle_get)]

    async def _handle_get(self, request):
        return web.Response(**self._responses.get(request.match_info["path"], {"status": 404}))
