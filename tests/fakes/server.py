"""A loopback server that records its requests and supports fault injection."""

import asyncio

from aiohttp import web


class FakeServer:
    """The base class of the fake servers."""

    def __init__(self):
        self.url = ""
        self.requests = []  # The path and query of each request.
        self.delay_seconds = 0  # Seconds before each response.
        self.user_agents = set()
        self.forms = []
        self._queued_responses = []
        self._dropped_responses = []

    def build_routes(self):
        """Return the aiohttp routes to serve."""
        return []

    def queue_response(self, status, *, times=1, after=0, headers=None, body=b"", json=None):
        """Serve `after` requests normally, then respond to `times` requests with `status`."""

        def build_response():
            if json is not None:
                return web.json_response(json, status=status, headers=headers)
            return web.Response(status=status, headers=headers, body=body)

        self._queued_responses += [None] * after + [build_response] * times

    def drop_response(self, path_suffix, status=502):
        """Apply the next POST to a path that ends in `path_suffix`, but respond with `status`."""
        self._dropped_responses.append((path_suffix, status))

    async def start(self, tls=None):
        """Listen on a free loopback port, with the SSL context `tls` if given."""

        @web.middleware
        async def intercept_request(request, handler):
            self.requests.append(request.path_qs)
            self.user_agents.add(request.headers.get("User-Agent"))
            if request.content_type == "application/x-www-form-urlencoded":
                self.forms.append(await request.post())
            build_override = self._queued_responses.pop(0) if self._queued_responses else None
            response = build_override() if build_override else await handler(request)
            if (
                self._dropped_responses
                and request.method == "POST"
                and request.path.endswith(self._dropped_responses[0][0])
            ):
                response = web.Response(status=self._dropped_responses.pop(0)[1])
            await asyncio.sleep(self.delay_seconds)
            return response

        app = web.Application(middlewares=[intercept_request])
        app.add_routes(self.build_routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=tls).start()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"

    async def stop(self):
        await self._runner.cleanup()
