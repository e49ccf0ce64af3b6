"""Downloads a large file, with retries, resumption and checksum verification."""

import asyncio
import hashlib
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from filelock import FileLock, Timeout
from yarl import URL

from playrec_db.errors import PlayrecError
from playrec_db.sources.http.client import (
    HttpClient,
    HttpResponse,
    ServiceError,
    TransientError,
    open_session,
    retry_with_backoff,
)

# Receives the bytes downloaded, and the total bytes if the server reports them.
ProgressCallback = Callable[[int, int | None], None]

# Maximum consecutive requests without progress. The backoff doubles after each.
MAX_ATTEMPTS = 5
FIRST_BACKOFF_SECONDS = 1.0
# Sizes and ranges would otherwise count compressed bytes.
IDENTITY_ENCODING = {"Accept-Encoding": "identity"}
# The statuses with which a storage server rejects an expired token in a redirect URL.
_EXPIRED_TOKEN_STATUSES = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.GONE)


@dataclass(frozen=True, slots=True)
class RemoteFile:
    """The URL of a file to download, with its size limit and optional checksum."""

    host_name: str
    url: str
    # A size limit, several times the expected size.
    max_megabytes: int
    sha256: str | None = None


class DownloadClient(HttpClient):
    """A client for public files. It sends no credentials, so redirects may change hosts."""

    max_retry_after_seconds = 120

    def allows_url(self, url: URL, referrer: URL) -> bool:
        """Allow any https `url`, and an http one only from an http `referrer`."""
        return super().allows_url(url, referrer) or (
            bool(url.host) and url.scheme in ("https", referrer.scheme)
        )


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Create `directory`, and lock it against concurrent downloads."""
    lock = FileLock(directory / ".lock", timeout=0)
    try:
        directory.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise PlayrecError(
            f"Another playrec is fetching into {directory}; wait until it exits."
        ) from None
    except OSError as error:
        raise _build_write_error(directory, error) from None
    try:
        yield
    finally:
        lock.release()


async def download_file(
    remote: RemoteFile, output_path: Path, on_progress: ProgressCallback
) -> None:
    """Download `remote` to `output_path`, calling `on_progress` after each chunk.

    The file is renamed into position once complete. A partial file is kept for the next call.
    """
    try:
        async with open_session() as session:
            client = DownloadClient(session, remote.host_name, remote.url)
            await _Download(client, remote, output_path, on_progress).run()
    except OSError as error:
        raise _build_write_error(output_path, error) from None


def _build_write_error(path: Path, error: OSError) -> PlayrecError:
    return PlayrecError(
        f"{path} cannot be written ({error.strerror}); name another directory with --to."
    )


class _Download:
    def __init__(
        self,
        client: HttpClient,
        remote: RemoteFile,
        output_path: Path,
        on_progress: ProgressCallback,
    ) -> None:
        self._client, self._remote, self._output_path = client, remote, output_path
        self._on_progress = on_progress
        self._partial_path = output_path.with_name(f"{output_path.name}.part")
        # Stores the ETag or Last-Modified value of the partially downloaded file.
        self._validator_path = output_path.with_name(f"{output_path.name}.part-of")
        self._max_size = 0

    async def run(self) -> None:
        # A stale or corrupt partial file fails the checksum, so restart from byte 0 once.
        for _ in range(2):
            await retry_with_backoff(
                self._resume_while_progressing, MAX_ATTEMPTS, FIRST_BACKOFF_SECONDS
            )
            if self._matches_checksum():
                self._partial_path.replace(self._output_path)
                self._validator_path.unlink()
                return
            self._discard_partial_file()
        raise ServiceError(f"{self._output_path.name} does not match its checksum")

    async def _resume_while_progressing(self) -> None:
        while True:
            self._max_size = max(self._max_size, self._get_partial_size())
            try:
                return await self._fetch_remaining_bytes()
            except TransientError:
                if self._get_partial_size() <= self._max_size:
                    raise

    async def _fetch_remaining_bytes(self) -> None:
        validator = self._validator_path.read_text("ascii") if self._validator_path.exists() else ""
        # Resume only if a validator or checksum can detect that the remote file changed.
        start = self._get_partial_size() if validator or self._remote.sha256 else 0
        headers = dict(IDENTITY_ENCODING)
        if start:
            headers |= {"Range": f"bytes={start}-"} | ({"If-Range": validator} if validator else {})
        # Each attempt starts at the original URL, which redirects with a fresh token.
        async with self._client.open(self._remote.url, headers=headers) as stream:
            is_redirected = stream.url != URL(self._remote.url)
            if stream.status == HTTPStatus.OK:
                start = 0
            elif is_redirected and stream.status in _EXPIRED_TOKEN_STATUSES:
                raise TransientError(str(self._client.build_status_error(stream.status)))
            elif not _is_continuation(stream.status, stream.headers, start, validator):
                raise await self._handle_error_response(
                    HttpResponse(stream.status, stream.headers, b"")
                )
            if stream.content_type == "text/html":
                raise ServiceError("A web page came in place of the data set")
            length = None if "Content-Encoding" in stream.headers else stream.content_length
            total = length and start + length
            with self._partial_path.open("ab") as file:
                file.truncate(start)
                self._validator_path.write_text(_get_validator(stream.headers), "ascii")
                size = start
                async for chunk in stream.content.iter_any():
                    size += file.write(chunk)
                    if max(size, total or 0) > self._remote.max_megabytes << 20:
                        break
                    self._on_progress(size, total)
                else:
                    file.flush()
                    return os.fsync(file.fileno())
        self._discard_partial_file()
        raise ServiceError(f"The file is over {self._remote.max_megabytes:,} MB")

    async def _handle_error_response(self, response: HttpResponse) -> ServiceError:
        if response.status in (
            HTTPStatus.PARTIAL_CONTENT,
            HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE,
        ):
            self._discard_partial_file()
            return TransientError(f"{self._client.name} did not resume at the requested offset")
        if retry_after := self._client.parse_retry_after(response):
            if retry_after.seconds > self._client.max_retry_after_seconds:
                return ServiceError(retry_after.reason)
            await asyncio.sleep(retry_after.seconds)
        return self._client.build_status_error(response.status)

    def _matches_checksum(self) -> bool:
        if self._remote.sha256 is None:
            return True
        with self._partial_path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self._remote.sha256

    def _get_partial_size(self) -> int:
        return self._partial_path.stat().st_size if self._partial_path.exists() else 0

    def _discard_partial_file(self) -> None:
        self._partial_path.unlink(missing_ok=True)
        self._validator_path.unlink(missing_ok=True)


def _is_continuation(status: int, headers: Mapping[str, str], start: int, validator: str) -> bool:
    """Return whether the response resumes at byte `start` of the file that has `validator`.

    The validator is compared here too, because some servers ignore If-Range.
    """
    return (
        status == HTTPStatus.PARTIAL_CONTENT
        and headers.get("Content-Range", "").startswith(f"bytes {start}-")
        and _get_validator(headers) == validator
    )


def _get_validator(headers: Mapping[str, str]) -> str:
    """Return the If-Range value from `headers`: a strong ETag, or else Last-Modified."""
    etag = headers.get("ETag", "")
    validator = etag if etag.startswith('"') else headers.get("Last-Modified", "")
    return validator if validator.isascii() else ""
