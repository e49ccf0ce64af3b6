"""Saves a list of songs as a playlist on a service, idempotently."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from playrec_db.errors import PlayrecError
from playrec_db.sources.http.client import ServiceError, TransientError, retry_with_backoff
from playrec_db.sources.services.protocol import Library, NewPlaylist, Saves, Song

MAX_SONGS = 1000
# Spotify's limit, which is the lowest of all services.
MAX_TITLE_LENGTH = 100
IDEMPOTENCY_KEY_LENGTH = 12
MAX_LOOKUP_ATTEMPTS = 4


@dataclass(frozen=True, slots=True)
class SaveResult:
    """The playlist that was saved."""

    service: str
    title: str
    # None for a self-hosted server, whose playlists have no standard URL.
    url: str | None
    count: int
    # The songs that were not found on the service.
    missing: tuple[Song, ...]


async def save_playlist(
    service: Saves,
    songs: Sequence[Song],
    title: str,
    *,
    public: bool,
    max_playlists: int | None,
    library: Library,
) -> SaveResult:
    """Save `songs` on `service` as `title`. The same arguments give the same playlist.

    `public` sets its visibility, and `max_playlists` limits the temporary playlists.
    `library` is the result of `service.fetch_library`, or empty.
    """
    if service.setup_advice:
        raise PlayrecError(f"{service.setup_advice}.")
    if not 0 < len(songs) <= MAX_SONGS:
        raise PlayrecError(
            f"A playlist must have 1 to {MAX_SONGS:,} songs, got {len(songs):,}; request that many."
        )
    title = (
        " ".join(title.split())[:MAX_TITLE_LENGTH].encode(errors="replace").decode() or "playrec"
    )
    key_fields = (
        title,
        public,
        bool(max_playlists),
        [(song.artist, song.title or song.uri) for song in songs],
    )
    idempotency_key = hashlib.sha256(ascii(key_fields).encode()).hexdigest()[
        :IDEMPOTENCY_KEY_LENGTH
    ]
    try:
        ids = await service.resolve_song_ids(songs, library)
        if not any(ids):
            raise PlayrecError(f"None of the songs was found on {service.name}; try another list.")
        playlist = NewPlaylist(
            title, tuple(dict.fromkeys(filter(None, ids))), public, idempotency_key, max_playlists
        )
        playlist_id = await service.find_playlist(playlist) or await _create_or_recover(
            service, playlist
        )
    except TransientError as error:
        raise PlayrecError(f"{error}; save it again, which makes no second playlist.") from error
    except ServiceError as error:
        raise PlayrecError(f"The list was not saved. {error}.") from error
    try:
        url = await retry_with_backoff(lambda: service.finalize_playlist(playlist_id, playlist))
    except ServiceError as error:
        raise PlayrecError(
            f"The playlist exists on {service.name}, but its songs or its visibility may not be "
            f"set. {error}; save it again, which makes no second playlist."
        ) from error
    missing = tuple(song for song, song_id in zip(songs, ids, strict=True) if not song_id)
    return SaveResult(service.name, title, url, len(playlist.ids), missing)


async def _create_or_recover(service: Saves, playlist: NewPlaylist) -> str:
    try:
        return await service.create_playlist(playlist)
    except TransientError as error:
        failure = error

    # The request may have succeeded without a response, so look the playlist up; do not resend.
    async def find_created_id() -> str:
        # A failed look-up does not show that the playlist is absent.
        with suppress(ServiceError):
            if playlist_id := await service.find_playlist(playlist):
                return playlist_id
        raise failure

    return await retry_with_backoff(find_created_id, MAX_LOOKUP_ATTEMPTS)
