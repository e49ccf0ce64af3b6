"""Synchronous access to the services, with the operator's credentials."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from playrec_db.sources.blocking import run_blocking
from playrec_db.sources.references import TrackRef
from playrec_db.sources.services.protocol import Song
from playrec_db.sources.services.reader import LinkReader
from playrec_db.sources.services.saving import SaveResult
from playrec_db.sources.services.settings import LinkSettings

T = TypeVar("T")


class Destination:
    """A service to save playlists to. The constructor checks that `service` is configured."""

    def __init__(self, service: str) -> None:
        self._service = service
        self._library = run_with_reader(lambda reader: reader.fetch_library(service))

    @property
    def among(self) -> list[TrackRef] | None:
        """The value for a request's `among`: the server's library, or None if unrestricted."""
        return None if self._library is None else list(self._library.values())

    def save(self, songs: Sequence[Song], title: str, public: bool = False) -> SaveResult:
        """Save `songs` as a playlist named `title`, which is private unless `public` is set."""
        return run_with_reader(
            lambda reader: reader.save(
                self._service, songs, title, public=public, library=self._library
            )
        )


def run_with_reader(operation: Callable[[LinkReader], Awaitable[T]]) -> T:
    """Run `operation` on a new LinkReader, and block until it returns."""

    async def open_and_run() -> T:
        async with LinkReader(LinkSettings()) as reader:
            return await operation(reader)

    return run_blocking(open_and_run())
