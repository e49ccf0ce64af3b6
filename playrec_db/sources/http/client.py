"""An HTTP client for one service, restricted to its origins and limited in time, size and rate.

aiohttp is imported at the first request, so that link parsing does not pay its import time.
"""

import asyncio
import math
import string
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar
from urllib.parse import quote

import msgspec
from yarl import URL

from playrec_db.errors import PlayrecError

if TYPE_CHECKING:
    import aiohttp

MAX_RESPONSE_BYTES = 8 * 2**20
MAX_REDIRECTS = 5
READ_TIMEOUT_SECONDS = 30
MAX_ATTEMPTS = 3
FIRST_BACKOFF_SECONDS = 0.2
# Used for an HTTP 429 response without a valid Retry-After header.
DEFAULT_RETRY_AFTER_SECONDS = 30

T = TypeVar("T")
Session: TypeAlias = "aiohttp.ClientSession"
Form: TypeAlias = Mapping[str, str] | Sequence[tuple[str, str]]


class ServiceError(PlayrecError):
    """A failed request. The message is a clause, to which the caller appends the next step."""


class TransientError(ServiceError):
    """A failure that a retry may resolve. The request may still have taken effect."""


class MissingContactError(ServiceError):
    """A request was not sent, because the service requires a contact in the User-Agent."""

    def __init__(self, service_name: str) -> None:
        super().__init__(
            f"{service_name} requires a contact address: set PLAYREC_CONTACT to the e-mail "
            "address or web page of whoever runs playrec"
        )


@dataclass(frozen=True, slots=True)
class HttpResponse:
    """A response whose body has been read."""

    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True, slots=True)
class RetryAfter:
    """The delay that a rate-limited service requires before the next request."""

    seconds: float
    reason: str
    # An exhausted quota blocks only its quota group. Any other rate limit blocks all requests.
    is_quota: bool = False


def open_session() -> Session:
    """Create a session with playrec's User-Agent and the system's certificate store."""
    import ssl

    import aiohttp
    import truststore

    from playrec_db.sources.environment import Identity

    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)),
        headers={"User-Agent": Identity().user_agent},
        timeout=aiohttp.ClientTimeout(sock_connect=10, sock_read=READ_TIMEOUT_SECONDS),
        # Cookies would leak state from one user's request into the next.
        cookie_jar=aiohttp.DummyCookieJar(),
    )


async def retry_with_backoff(
    operation: Callable[[], Awaitable[T]],
    max_attempts: int = MAX_ATTEMPTS,
    first_backoff_seconds: float | None = None,
) -> T:
    """Await `operation` up to `max_attempts` times, retrying on TransientError.

    The delay starts at `first_backoff_seconds`, and doubles after each failure.
    """
    if first_backoff_seconds is None:
        first_backoff_seconds = FIRST_BACKOFF_SECONDS
    for failure_count in range(max_attempts - 1):
        try:
            return await operation()
        except TransientError:
            await asyncio.sleep(first_backoff_seconds * 2**failure_count)
    return await operation()


class HttpClient:
    """A client for the service `name`, restricted to the origins of `base_urls`."""

    # The longest Retry-After to wait for. A longer one fails every request until it expires.
    max_retry_after_seconds: float = 5
    # Minimum seconds between the starts of two requests.
    interval: float = 0
    max_response_bytes = MAX_RESPONSE_BYTES
    max_attempts = MAX_ATTEMPTS
    # Whether the service blocks the IP address of a client whose User-Agent has no contact.
    requires_contact = False

    def __init__(self, session: Session, name: str, *base_urls: str) -> None:
        self.name = name
        self._session = session
        self._origins = {_get_origin(URL(url)) for url in base_urls}
        # For each quota group: when requests may resume, and why they stopped.
        self._rate_limits: defaultdict[str, tuple[float, str]] = defaultdict(lambda: (0, ""))
        self._interval_lock = asyncio.Lock()
        self._next_request_at = 0.0

    async def fetch_json(self, url: URL, response_type: type[T], **request_options: Any) -> T:
        """Fetch `url` and decode its JSON as `response_type`; raise ServiceError on failure."""
        response = await self.fetch(url, **request_options)
        if error := self.get_error(response):
            raise error
        return self.decode_json(response.body, response_type)

    async def fetch(
        self,
        url: URL | str,
        *,
        method: str | None = None,
        headers: Mapping[str, str] | None = None,
        form: Form | None = None,
        json: object = None,
        follow_redirects: bool = True,
        idempotent: bool = True,
    ) -> HttpResponse:
        """Send a request to `url`, retrying after a short rate limit or a transient failure.

        A request that is not `idempotent` is resent only after a rate limit rejected it.
        """
        if self.requires_contact and not _has_contact(self._session):
            raise MissingContactError(self.name)
        group = self.get_quota_group(URL(url))

        async def send_request() -> HttpResponse:
            for _ in range(MAX_ATTEMPTS):
                await self._wait_for_rate_limit(group)
                async with self.open(
                    url,
                    method=method,
                    headers=headers,
                    form=form,
                    json=json,
                    follow_redirects=follow_redirects,
                ) as stream:
                    body = await self._read_body(stream)
                response = HttpResponse(stream.status, stream.headers, body)
                if not (retry_after := self.parse_retry_after(response)):
                    if self.is_transient_failure(response):
                        raise TransientError(str(self.get_error(response)))
                    return response
                limited_group = group if retry_after.is_quota else ""
                resume_at = time.monotonic() + retry_after.seconds
                self._rate_limits[limited_group] = resume_at, retry_after.reason
            raise self._build_rate_limit_error(limited_group)

        return await retry_with_backoff(send_request, self.max_attempts if idempotent else 1)

    @asynccontextmanager
    async def open(
        self,
        url: URL | str,
        *,
        method: str | None = None,
        headers: Mapping[str, str] | None = None,
        form: Form | None = None,
        json: object = None,
        follow_redirects: bool = True,
    ) -> AsyncIterator["aiohttp.ClientResponse"]:
        """Yield the unread response from `url`, validating each redirect before following it."""
        import aiohttp

        target = self.resolve_url(URL(), str(url))
        # aiohttp's errors include the URL, which may contain a key, so they are not chained.
        try:
            for _ in range(MAX_REDIRECTS + 1):
                async with self._session.request(
                    method or ("GET" if form is None and json is None else "POST"),
                    target,
                    headers=headers,
                    data=form,
                    json=json,
                    allow_redirects=False,
                    proxy=get_proxy(target),
                ) as stream:
                    if not (follow_redirects and 300 <= stream.status < 400):
                        yield stream
                        return
                    target = self._resolve_redirect(target, stream.headers.get("Location", ""))
        except TimeoutError:
            raise TransientError(f"{self.name} took too long to answer") from None
        except aiohttp.ClientConnectorCertificateError:
            raise ServiceError(
                f"{self.name} showed a certificate that this system does not trust"
            ) from None
        except (aiohttp.ClientError, ConnectionError):
            raise TransientError(f"{self.name} could not be reached, or broke off") from None
        raise ServiceError(f"{self.name} redirected too many times")

    def resolve_url(self, base: URL, location: str, *, encoded: bool = False) -> URL:
        """Resolve `location`, a redirect or a `next` field, against `base`, if it is allowed."""
        try:
            url = base.join(URL(location, encoded=encoded))
            if self.allows_url(url, base) and url.user is None and url.password is None:
                return url
        except ValueError:
            pass
        raise ServiceError(f"{self.name} pointed to another site, which playrec does not follow")

    def allows_url(self, url: URL, referrer: URL) -> bool:
        """Return whether a request may go to `url`, to which `referrer` pointed."""
        return _get_origin(url) in self._origins

    def _resolve_redirect(self, base: URL, location: str) -> URL:
        """Resolve `location` and keep its percent-escapes, which a signature may cover."""
        escaped = quote(location, safe=string.punctuation, errors="surrogateescape")
        return self.resolve_url(base, escaped, encoded=True)

    def decode_json(self, body: bytes | str, response_type: type[T]) -> T:
        """Decode `body` as `response_type`; raise ServiceError if it does not match."""
        try:
            return msgspec.json.decode(body, type=response_type, strict=False)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise ServiceError(f"{self.name} sent a response in an unknown format") from error

    def get_error(self, response: HttpResponse) -> ServiceError | None:
        """Return the error that `response` represents, or None on success."""
        if response.status in (400, 404):
            return self.build_not_found_error()
        return None if response.status in (200, 201) else self.build_status_error(response.status)

    def build_not_found_error(self) -> ServiceError:
        """Build the error for a resource that is missing or private."""
        return ServiceError(f"{self.name} cannot find that, so it is private, deleted or mistyped")

    def build_status_error(self, status: int) -> ServiceError:
        """Build the error for the unexpected `status`. It is transient for 429 and 5xx."""
        error_type = TransientError if status >= 500 or status == 429 else ServiceError
        return error_type(f"{self.name} answered with an error (HTTP {status})")

    def parse_retry_after(self, response: HttpResponse) -> RetryAfter | None:
        """Return the delay that `response` requires, or None if it is not a rate limit."""
        if response.status != 429:
            return None
        headers = response.headers
        value = headers.get("Retry-After") or headers.get("X-RateLimit-Reset-In", "")
        is_valid = value.isdecimal() and len(value) < 10
        seconds = int(value) if is_valid else DEFAULT_RETRY_AFTER_SECONDS
        return RetryAfter(seconds, f"{self.name} is limiting requests")

    def is_transient_failure(self, response: HttpResponse) -> bool:
        """Return whether `response` is a failure that a retry may resolve."""
        return response.status >= 500

    def get_quota_group(self, url: URL) -> str:
        """Return the key of the quota that a request to `url` counts against."""
        return ""

    async def _wait_for_rate_limit(self, group: str) -> None:
        for limited_group in ("", group):
            while (remaining_seconds := self._rate_limits[limited_group][0] - time.monotonic()) > 0:
                if remaining_seconds > self.max_retry_after_seconds:
                    raise self._build_rate_limit_error(limited_group)
                await asyncio.sleep(remaining_seconds)
        if self.interval:
            async with self._interval_lock:
                await asyncio.sleep(self._next_request_at - time.monotonic())
                self._next_request_at = time.monotonic() + self.interval

    def _build_rate_limit_error(self, group: str) -> ServiceError:
        resume_at, reason = self._rate_limits[group]
        minutes = max(1, math.ceil((resume_at - time.monotonic()) / 60))
        duration = f"{minutes} min" if minutes < 120 else f"{round(minutes / 60)} hours"
        return ServiceError(f"{reason} for about {duration}")

    async def _read_body(self, stream: "aiohttp.ClientResponse") -> bytes:
        body = bytearray()
        async for chunk in stream.content.iter_any():
            body += chunk
            if len(body) > self.max_response_bytes:
                megabytes = self.max_response_bytes >> 20
                raise ServiceError(f"{self.name} sent more than {megabytes} MB at once")
        return bytes(body)


def _has_contact(session: Session) -> bool:
    from playrec_db.sources.environment import NO_CONTACT

    return NO_CONTACT not in session.headers["User-Agent"]


def _get_origin(url: URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.host, url.port


def get_proxy(url: URL) -> str | None:
    """Return the proxy that the environment sets for `url`, if any.

    aiohttp's `trust_env` does this too, but also sends the passwords in ~/.netrc.
    """
    from urllib.request import getproxies, proxy_bypass

    proxy = getproxies().get(url.scheme)
    return proxy if proxy and not proxy_bypass(url.host or "") else None
