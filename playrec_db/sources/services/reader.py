"""The entry point to the services, shared by the bot, the command line and Python."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Self, TypeVar, cast

from playrec_db.errors import PlayrecError
from playrec_db.sources.http.client import ServiceError, open_session
from playrec_db.sources.references import Playlist
from playrec_db.sources.services.checks import RouteCheck, check_routes
from playrec_db.sources.services.link_parser import parse_user_name
from playrec_db.sources.services.notes import build_skip_notes
from playrec_db.sources.services.protocol import (
    FALLBACK_ADVICE,
    Library,
    Link,
    Listens,
    Reads,
    Saves,
    Service,
    Song,
)
from playrec_db.sources.services.providers.listenbrainz import ListenBrainz
from playrec_db.sources.services.registry import discover_services, get_service, get_services
from playrec_db.sources.services.saving import SaveResult, save_playlist
from playrec_db.sources.services.settings import LinkSettings

# Per request. Links of an offline kind are not counted.
MAX_LINKS = 50
# Multiplies link_timeout for reading a history or saving, which take many requests.
LONG_TIMEOUT_FACTOR = 4
# Non-track links that are included when a playlist is copied from Spotify's app.
SKIPPED_KIND_LABELS = {"episode": "episode", "local": "local file"}

S = TypeVar("S", bound=Service)


class LinkReader:
    """A client for all services. Reuse one instance: it holds tokens and rate limit state."""

    def __init__(self, settings: LinkSettings) -> None:
        self._settings = settings
        self._save_lock = asyncio.Lock()

    async def __aenter__(self) -> Self:
        self._session = open_session()
        self._services = {
            service.name: service(self._session, self._settings)
            for service in discover_services().values()
        }
        return self

    async def __aexit__(self, *exception: object) -> None:
        for service in self._services.values():
            await service.close()
        await self._session.close()

    async def read(self, link: Link, allow_private: bool = False) -> Playlist:
        """Fetch the tracks of `link`; see `read_all`."""
        return await self.read_all([link], allow_private)

    async def read_all(self, links: Sequence[Link], allow_private: bool = False) -> Playlist:
        """Fetch the tracks of `links` in order. Only a single link's title is kept.

        `allow_private` permits the playlists that only the operator's credentials can read.
        """
        included = [link for link in links if link.kind not in SKIPPED_KIND_LABELS] or links
        skipped = [
            SKIPPED_KIND_LABELS[link.kind] for link in links if link.kind in SKIPPED_KIND_LABELS
        ]
        self.check_link_count(included)
        async with self._limit_time("Reading", advice=f"try again, or {FALLBACK_ADVICE}"):
            playlists = [await self._read_link(link, allow_private) for link in included]
        notes = dict.fromkeys(note for playlist in playlists for note in playlist.notes)
        return await self.name_tracks(
            Playlist(
                tuple(track for playlist in playlists for track in playlist.tracks),
                playlists[0].title if len(playlists) == 1 else None,
                (*notes, *build_skip_notes(skipped)),
            )
        )

    def check_link_count(self, links: Sequence[Link]) -> None:
        """Raise PlayrecError if more than MAX_LINKS of `links` need a request."""
        included = (link for link in links if link.kind not in SKIPPED_KIND_LABELS)
        link_count = sum(
            link.kind not in self._get_link_service(link).offline_kinds for link in included
        )
        if link_count > MAX_LINKS:
            raise PlayrecError(
                f"That is more than {MAX_LINKS} links ({link_count:,}); put the tracks in one "
                "playlist and use its link."
            )

    async def name_tracks(self, playlist: Playlist) -> Playlist:
        """Add names to the tracks of `playlist` that have only an id. Raises no ServiceError."""
        for service in self._services.values():
            if isinstance(service, Reads):
                playlist = await service.name_tracks(playlist)
        return playlist

    async def fetch_top_songs(self, service: str, user: str) -> Playlist:
        """Fetch the most played recent songs of `user` on `service`. There may be none."""
        provider = self._get_service(Listens, service)
        async with self._limit_time("Reading"):
            link = Link(provider.name, "user", parse_user_name(service, user))
            return await provider.read(link, allow_private=False)

    async def fetch_play_history(self, service: str, user: str) -> Playlist:
        """Fetch the distinct songs that `user` has played on `service`."""
        async with self._limit_time("Reading", LONG_TIMEOUT_FACTOR):
            return await self._get_service(Listens, service).fetch_play_history(
                parse_user_name(service, user)
            )

    async def build_player_url(self, songs: Sequence[Song], title: str = "") -> str:
        """Return the URL that plays `songs` under `title` on ListenBrainz, with no account."""
        async with self._limit_time("Finding the songs"):
            return await self._get_service(ListenBrainz, "listenbrainz").build_player_url(
                songs, title
            )

    async def fetch_library(self, service: str) -> Library | None:
        """Fetch the songs that a playlist on `service` is restricted to, or None."""
        provider = self._get_service(Saves, service)
        if provider.setup_advice:
            raise PlayrecError(f"{provider.setup_advice}.")
        async with self._limit_time("Listing the server's songs", timeout_factor=None):
            return await provider.fetch_library()

    async def save(
        self,
        service: str,
        songs: Sequence[Song],
        title: str,
        *,
        public: bool = False,
        max_playlists: int | None = None,
        library: Library | None = None,
    ) -> SaveResult:
        """Save `songs` on `service` as `title`, idempotently; see `save_playlist`."""
        provider = self._get_service(Saves, service)
        async with self._limit_time("Saving", LONG_TIMEOUT_FACTOR), self._save_lock:
            return await save_playlist(
                provider,
                songs,
                title,
                public=public,
                max_playlists=max_playlists,
                library=library or {},
            )

    async def check_routes(self) -> list[RouteCheck]:
        """Run the health check of every route."""
        return await check_routes(self._services.values(), self._settings.link_timeout)

    async def _read_link(self, link: Link, allow_private: bool) -> Playlist:
        service = self._get_link_service(link)
        try:
            if link.kind == "short":
                link = await service.expand_link(link)
            if link.kind not in service.kinds:
                raise PlayrecError(
                    f"That {link.provider} link is not a whole link to a "
                    f"{_join_words(service.kinds, 'or')}; copy one from its Share menu."
                )
            playlist = await service.read(link, allow_private)
        except ServiceError as error:
            raise PlayrecError(f"{error}; instead, {service.get_fallback_advice(link)}.") from error
        if not playlist.tracks:
            raise PlayrecError(f"That {link.kind} has no songs to go on; choose another.")
        return playlist

    def _get_link_service(self, link: Link) -> Reads:
        if isinstance(service := self._services.get(link.provider or ""), Reads):
            return service
        names = _join_words([service.name for service in get_services(Reads).values()], "and")
        raise PlayrecError(f"Only {names} links can be read; instead, {FALLBACK_ADVICE}.")

    def _get_service(self, capability: Callable[..., S], name: str) -> S:
        return cast(S, self._services[get_service(capability, name).name])

    @asynccontextmanager
    async def _limit_time(
        self, operation: str, timeout_factor: float | None = 1, advice: str = "try again"
    ) -> AsyncIterator[None]:
        """Limit `operation` to `timeout_factor` * link_timeout; raise failures as PlayrecError."""
        seconds = timeout_factor and timeout_factor * self._settings.link_timeout
        try:
            async with asyncio.timeout(seconds):
                yield
        except TimeoutError:
            raise PlayrecError(
                f"{operation} took more than {seconds:g} seconds; {advice}."
            ) from None
        except ServiceError as error:
            raise PlayrecError(f"{error}.") from error


def _join_words(words: Sequence[str], conjunction: str) -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last
