"""Mocks a file host such as Zenodo: redirects with expiring tokens, and connection resets."""

import asyncio
import secrets
import socket
import struct
import time

from aiohttp import web


class SignedUrls:
    """Issues and verifies URLs on the storage host at `origin`. Each is valid for one request."""

    def __init__(self) -> None:
        self.origin = ""
        self.lifetime_seconds = 300.0
        self._expiry_by_path: dict[str, float] = {}

    def build_redirect(self, file_name: str) -> web.Response:
        """Return a 302 to `file_name`, with percent-escapes that normalising would change."""
        path = f"/storage/{file_name}?scope=files%2Fread%7E&token={secrets.token_hex(8)}%3D"
        self._expiry_by_path[path] = time.monotonic() + self.lifetime_seconds
        return web.Response(status=302, headers={"Location": self.origin + path})

    def verify(self, request: web.Request) -> None:
        """Raise 403 unless the URL of `request` was issued, byte for byte, and has not expired."""
        if time.monotonic() >= self._expiry_by_path.pop(request.raw_path, 0):
            raise web.HTTPForbidden


async def reset_connection(request: web.Request) -> None:
    """Close the connection of `request` with a TCP reset."""
    await asyncio.sleep(0.02)  # The client discards unread bytes when the connection breaks.
    connection = request.transport.get_extra_info("socket")
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.transport.abort()
