"""Fetches the names of tracks that have only a Spotify id.

The id alone is a valid seed, so a failed lookup never fails the request. With names, a track that
the catalog lacks can match by song or artist.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from playrec_db.sources.http.client import ServiceError
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.sources.services.providers.spotify.api import PAGE_SIZE, SpotifyApi

TRACK_URI_PREFIX = "spotify:track:"
# Each id costs a unit of the operator's quota, and without the batch endpoint a request too.
MAX_BATCHED_LOOKUPS = 500
MAX_SINGLE_LOOKUPS = 20


TrackReader = Callable[[str], Awaitable[Playlist]]


async def name_tracks(
    playlist: Playlist, apis: Sequence[SpotifyApi], read_track: TrackReader, timeout: float
) -> Playlist:
    """Add names to the tracks of `playlist` that have only an id, within `timeout` seconds.

    The batch endpoint of each of `apis` is tried first, and then `read_track` for each remaining
    id.
    """
    ids = list(dict.fromkeys(filter(None, map(_get_unnamed_id, playlist.tracks))))
    if not ids:
        return playlist

    tracks_by_id: dict[str, TrackRef | None] = {}
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            await _fetch_in_batches(apis, ids[:MAX_BATCHED_LOOKUPS], tracks_by_id)
            await _fetch_individually(read_track, ids[:MAX_SINGLE_LOOKUPS], tracks_by_id)

    def add_names(track: TrackRef) -> TrackRef:
        if fetched := tracks_by_id.get(_get_unnamed_id(track)):
            isrc = track.isrc or fetched.isrc
            return replace(track, title=fetched.title, artists=fetched.artists, isrc=isrc)
        return track

    unnamed_count = sum(not tracks_by_id.get(track_id) for track_id in ids)
    note = (
        f"Spotify did not name {unnamed_count:,} of the tracks, so only their ids could be matched."
    )
    return Playlist(
        tuple(map(add_names, playlist.tracks)),
        playlist.title,
        (*playlist.notes, note) if unnamed_count else playlist.notes,
    )


def _get_unnamed_id(track: TrackRef) -> str:
    uri = track.uri or ""
    return (
        uri.removeprefix(TRACK_URI_PREFIX)
        if uri.startswith(TRACK_URI_PREFIX) and not track.title
        else ""
    )


async def _fetch_in_batches(
    apis: Sequence[SpotifyApi], ids: Sequence[str], tracks_by_id: dict[str, TrackRef | None]
) -> None:
    for api in apis:
        with suppress(ServiceError):
            for start in range(len(tracks_by_id), len(ids), PAGE_SIZE):
                batch = ids[start : start + PAGE_SIZE]
                tracks_by_id.update(zip(batch, await api.fetch_tracks(batch), strict=False))


async def _fetch_individually(
    read_track: TrackReader, ids: Sequence[str], tracks_by_id: dict[str, TrackRef | None]
) -> None:
    async def fetch_track(track_id: str) -> None:
        with suppress(ServiceError):
            fetched = await read_track(track_id)
            tracks_by_id[track_id] = next(iter(fetched.tracks), None)

    await asyncio.gather(
        *(fetch_track(track_id) for track_id in ids if track_id not in tracks_by_id)
    )
