"""The middleware that admits a request: it checks access, and bounds rate, queue and body."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from playrec_db.server.access import check_access
from playrec_db.server.errors import ApiError
from playrec_db.server.settings import ServerSettings

MAX_BODY_BYTES = 2 * 1024 * 1024
MAX_JSON_DEPTH = 16
BODY_TIMEOUT_SECONDS = 20
RATE_WINDOW_SECONDS = 60

# A monitor must not mistake a busy server for a dead one.
_UNQUEUED_PATH = "/api/health"


class RateLimiter:
    """Allows each client `max_requests` in a fixed window of RATE_WINDOW_SECONDS."""

    def __init__(self, max_requests: int) -> None:
        self._max_requests = max_requests
        self._window_end = -math.inf
        self._request_counts: Counter[str] = Counter()

    def count_request(self, client_address: str, now: float) -> None:
        """Count a request from `client_address` at the time `now`; raise if it is one too many."""
        if now >= self._window_end:
            self._window_end = now + RATE_WINDOW_SECONDS
            self._request_counts.clear()
        self._request_counts[client_address] += 1
        if self._request_counts[client_address] > self._max_requests:
            seconds = math.ceil(self._window_end - now)
            message = (
                f"The limit is {self._max_requests:,} requests a minute: retry in {seconds} s."
            )
            raise ApiError(429, message, headers={"Retry-After": str(seconds)})


class AdmissionMiddleware:
    """Passes a request to `app` only if it is within the limits of `settings`."""

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app, self._settings = app, settings
        self._rate_limiter = RateLimiter(settings.http_rate_limit)
        self._queue_length = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        client_address = scope["client"][0]
        is_queued = (scope["method"], scope["path"]) != ("GET", _UNQUEUED_PATH)
        try:
            self._rate_limiter.count_request(client_address, time.monotonic())
            check_access(request.headers, client_address, self._settings)
            with self._reserve_queue_slot() if is_queued else nullcontext():
                body = await _read_json_body(request) if is_queued else b""
                await self._app(scope, _replay_body(body, receive), send)
        except ApiError as error:
            await error.to_response()(scope, receive, send)
        except ClientDisconnect:
            pass

    @contextmanager
    def _reserve_queue_slot(self) -> Iterator[None]:
        if self._queue_length >= self._settings.http_queue_size:
            message = f"The queue is full, with {self._queue_length} requests: retry in 1 s."
            raise ApiError(503, message, headers={"Retry-After": "1"})
        self._queue_length += 1
        try:
            yield
        finally:
            self._queue_length -= 1


async def _read_json_body(request: Request) -> bytes:
    """Return the body of `request`, which must be empty, or JSON within the limits."""
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_TIMEOUT_SECONDS):
            async for chunk in request.stream():
                body += chunk
                _check_size(len(body))
    except TimeoutError:
        message = f"The body did not arrive within {BODY_TIMEOUT_SECONDS} s: send it again."
        raise ApiError(408, message, "body", {"Connection": "close"}) from None
    if body:
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if media_type != "application/json":
            message = f"Content-Type must be application/json, got {media_type!r:.60}."
            raise ApiError(415, message, "Content-Type")
        _check_json(body)
    return bytes(body)


def _check_size(byte_count: int) -> None:
    if byte_count > MAX_BODY_BYTES:
        message = f"The body must be at most {MAX_BODY_BYTES:,} bytes: send fewer songs."
        raise ApiError(413, message, "body")


def _check_json(body: bytearray) -> None:
    """Raise unless `body` is shallow JSON. Unlike `json`, msgspec rejects NaN and surrogates."""
    depth_error = ApiError(400, f"The body must nest at most {MAX_JSON_DEPTH} levels.", "body")
    try:
        values = [msgspec.json.decode(body)]
    except RecursionError:
        raise depth_error from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ApiError(400, f"The body must be JSON in UTF-8: {error}.", "body") from None
    for _ in range(MAX_JSON_DEPTH):
        values = [
            child
            for value in values
            if isinstance(value, list | dict)
            for child in (value.values() if isinstance(value, dict) else value)
        ]
    if any(isinstance(value, list | dict) for value in values):
        raise depth_error


def _replay_body(body: bytes, receive: Receive) -> Receive:
    """Return a `receive` that gives `body`, which has been read, and then later messages."""
    messages: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_message() -> Message:
        return messages.pop() if messages else await receive()

    return receive_message
