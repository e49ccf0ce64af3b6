"""A file host that redirects to a storage host, as Zenodo does, with ranges and disconnects."""

import asyncio
import hashlib

from aiohttp import web

from benchmarks.open_data.storage_host import SignedUrls, reset_connection
from tests.fakes.server import FakeServer


class FakeFileHost(FakeServer):
    def __init__(self):
        super().__init__()
        self.files = {}
        # Disconnect after this many bytes of each response.
        self.disconnect_after_bytes = None
        self.disconnects_with_reset = False
        self.signed_urls = SignedUrls()
        self.supports_ranges = self.supports_if_range = self.sends_etag = True
        self.start_offsets = []  # The start offset of each response.
        self.user_agents = set()

    def build_routes(self):
        return [
            web.get("/record/{name}", self._redirect_to_records),
            web.get("/records/{name}", self._redirect_to_storage),
            web.get("/raw/{name}", self.send_file),
        ]

    async def _redirect_to_storage(self, request):
        return self.signed_urls.build_redirect(request.match_info["name"])

    async def _redirect_to_records(self, request):
        return web.Response(
            status=301, headers={"Location": f"/records/{request.match_info['name']}"}
        )

    async def send_file(self, request):
        self.user_agents.add(request.headers["User-Agent"])
        data = self.files.get(request.match_info["name"])
        if data is None:
            return web.Response(status=404)
        etag = f'"{hashlib.sha1(data).hexdigest()}"'
        is_etag_stale = self.supports_if_range and request.headers.get("If-Range", etag) != etag
        start = (request.http_range.start or 0) if self.supports_ranges and not is_etag_stale else 0
        if start and start >= len(data):
            return web.Response(status=416)
        self.start_offsets.append(start)
        headers = {"Content-Length": str(len(data) - start)}
        if self.sends_etag:
            headers["ETag"] = etag
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
        response = web.StreamResponse(status=206 if start else 200, headers=headers)
        await response.prepare(request)
        await response.write(data[start:][: self.disconnect_after_bytes])
        if (
            self.disconnect_after_bytes is not None
            and self.disconnect_after_bytes < len(data) - start
        ):
            if self.disconnects_with_reset:
                await reset_connection(request)
            else:
                await asyncio.sleep(0.02)  # The client discards unread bytes on disconnect.
                request.transport.close()
        return response


class FakeStorageHost(FakeServer):
    """The second host, which serves the files of `file_host` at signed URLs only."""

    def __init__(self, file_host):
        super().__init__()
        self._file_host = file_host

    def build_routes(self):
        return [web.get("/storage/{name}", self._send_file)]

    async def start(self, tls=None):
        await super().start(tls)
        self._file_host.signed_urls.origin = self.url

    async def _send_file(self, request):
        self._file_host.signed_urls.verify(request)
        return await self._file_host.send_file(request)
