"""ListenBrainz Labs, which finds a song's ids on other services and needs no key."""

import asyncio
import re
from collections.abc import Awaitable, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

import msgspec
from yarl import URL

from playrec_db.sources.http.client import HttpClient, ServiceError, Session
from playrec_db.sources.listenbrainz.recordings import fetch_spotify_ids
from playrec_db.sources.services.protocol import CommonSettings, Song, normalize_name

BATCH_SIZE = 50
# Labs lookups are best effort, so the timeout is short.
BATCH_TIMEOUT_SECONDS = 8
MAX_TITLE_LENGTH = 200

T = TypeVar("T")

# Title suffixes that Spotify has and MusicBrainz lacks.
_FEATURED_ARTISTS = re.compile(r" [(\[](?:[Ff]eat\.|[Ff]t\.|with) ([^()\[\]]{1,100})[)\]]")
_VERSION = re.compile(r" (?:- |[(\[])[^()\[\]]{0,40}\b(?:remaster|edit|version|mono|from).*", re.I)


class LabsSettings(CommonSettings):
    """The settings of the services that use ListenBrainz Labs."""

    listenbrainz_labs_url: str = "https://labs.api.listenbrainz.org"
    # Seconds between requests, as ListenBrainz asks.
    listenbrainz_interval: float = 1


class _Recording(msgspec.Struct):
    index: int
    recording_mbid: str | None = None


class LabsClient(HttpClient):
    """A client for the id lookups of ListenBrainz Labs."""

    requires_contact = True

    def __init__(self, session: Session, settings: LabsSettings) -> None:
        super().__init__(session, "ListenBrainz Labs", settings.listenbrainz_labs_url)
        self.interval = settings.listenbrainz_interval
        self._base_url = URL(settings.listenbrainz_labs_url)

    async def fetch_mbids(self, songs: Sequence[Song]) -> list[str | None]:
        """Return the MusicBrainz id of each of `songs`, looking up missing ones by name."""
        variants_by_song = [[] if song.mbid else _list_name_variants(song) for song in songs]
        # Labs returns one row for all names that normalize to the same key.
        names_by_key = {
            normalize_name("".join(names)): names
            for variants in variants_by_song
            for names in variants
        }
        mbids_by_key: dict[str, str | None] = {}
        try:
            for keys in _split_batches(list(names_by_key)):
                rows = [
                    {
                        "artist_credit_name": names_by_key[key][0],
                        "recording_name": names_by_key[key][1],
                    }
                    for key in keys
                ]
                recordings = await self._post_query("acr-lookup", rows, list[_Recording])
                by_index = {row.index: row.recording_mbid for row in recordings}
                mbids_by_key |= {key: by_index.get(index) for index, key in enumerate(keys)}
        except ServiceError:
            if not any(song.mbid for song in songs) and not any(mbids_by_key.values()):
                raise
        return [
            song.mbid
            or next(
                filter(
                    None, (mbids_by_key.get(normalize_name("".join(names))) for names in variants)
                ),
                None,
            )
            for song, variants in zip(songs, variants_by_song, strict=True)
        ]

    async def fetch_spotify_ids(self, songs: Sequence[Song]) -> list[str | None]:
        """Return the Spotify id of each of `songs`; None if it is unknown or Labs fails."""
        ids_by_mbid: dict[str | None, str] = {}
        mbids: list[str | None] = [None] * len(songs)
        with suppress(ServiceError):
            mbids = await self.fetch_mbids(songs)
            for batch in _split_batches([mbid for mbid in dict.fromkeys(mbids) if mbid]):
                matches = await self._await_with_timeout(
                    fetch_spotify_ids(self, str(self._base_url), batch)
                )
                ids_by_mbid.update((mbid, match.spotify_id) for mbid, match in matches.items())
        return [ids_by_mbid.get(mbid) for mbid in mbids]

    async def send_probe(self) -> None:
        """Look up one known recording, as a health check."""
        row = {"artist_credit_name": "Toto", "recording_name": "Africa"}
        await self._post_query("acr-lookup", [row], list[_Recording])

    async def _post_query(
        self, query: str, rows: Sequence[Mapping[str, str]], response_type: type[T]
    ) -> T:
        return await self._await_with_timeout(
            self.fetch_json(self._base_url / query / "json", response_type, json=rows)
        )

    async def _await_with_timeout(self, request: Awaitable[T]) -> T:
        try:
            async with asyncio.timeout(BATCH_TIMEOUT_SECONDS):
                return await request
        except TimeoutError:
            raise ServiceError(f"{self.name} took too long to answer") from None


def strip_title_suffixes(title: str) -> str:
    """Return `title` without its featured artists and version suffix."""
    return _VERSION.sub("", _FEATURED_ARTISTS.sub("", title[:MAX_TITLE_LENGTH]))


def _list_name_variants(song: Song) -> list[tuple[str, str]]:
    """Return the (artist, title) pairs to look `song` up by, most likely first."""
    if not (song.artist and song.title):
        return []
    base_title = strip_title_suffixes(song.title)
    featured = _FEATURED_ARTISTS.search(song.title[:MAX_TITLE_LENGTH])
    credited = [(f"{song.artist} feat. {featured[1]}", base_title)] if featured else []
    return [(song.artist, song.title), *credited, (song.artist, base_title)]


def _split_batches(items: Sequence[T]) -> list[Sequence[T]]:
    return [items[start : start + BATCH_SIZE] for start in range(0, len(items), BATCH_SIZE)]
