"""Saves playlists to the operator's Spotify account."""

import re
import time
from collections.abc import Sequence

import msgspec

from playrec_db.sources.http.client import ServiceError
from playrec_db.sources.services.labs import LabsClient, strip_title_suffixes
from playrec_db.sources.services.protocol import (
    Library,
    Link,
    NewPlaylist,
    Saves,
    Song,
    normalize_name,
)
from playrec_db.sources.services.providers.spotify.api import AccessDeniedError, Page, SpotifyApi
from playrec_db.sources.services.providers.spotify.tokens import LOGIN_ADVICE
from playrec_db.sources.services.providers.spotify.track_names import TRACK_URI_PREFIX

ADD_BATCH_SIZE = 100
# Each costs a unit of the operator's quota.
MAX_SEARCHES = 100

# Spotify has no creation date, so a temporary playlist stores a timestamp in its description.
TEMPORARY_SUFFIX = "It will make way for newer lists. No. {}"
_TEMPORARY_DESCRIPTION = re.compile(
    r"Made by playrec .{1,30}" + TEMPORARY_SUFFIX.format(r"(\d{1,20})")
)


class _Account(msgspec.Struct):
    id: str


class _Playlist(msgspec.Struct):
    id: str
    description: str | None = None
    owner: _Account | None = None


class SpotifySaving(Saves):
    """The Saves capability of the Spotify service."""

    _user_api: SpotifyApi
    _labs: LabsClient

    @property
    def setup_advice(self) -> str | None:
        is_signed_in = self._user_api.is_configured
        return None if is_signed_in else f"playrec is not signed in to Spotify ({LOGIN_ADVICE})"

    async def resolve_song_ids(self, songs: Sequence[Song], library: Library) -> list[str | None]:
        uris = [
            song.uri if (song.uri or "").startswith(TRACK_URI_PREFIX) else None for song in songs
        ]
        unresolved_indexes = [index for index, uri in enumerate(uris) if not uri]
        labs_ids = await self._labs.fetch_spotify_ids(
            [songs[index] for index in unresolved_indexes]
        )
        for index, track_id in zip(unresolved_indexes, labs_ids, strict=True):
            uris[index] = track_id and TRACK_URI_PREFIX + track_id
        try:
            for index in [index for index in unresolved_indexes if not uris[index]][:MAX_SEARCHES]:
                uris[index] = await self._search_uri(songs[index])
        except ServiceError:
            if not any(uris):
                raise
        return uris

    async def find_playlist(self, playlist: NewPlaylist) -> str | None:
        owned = await self._fetch_owned_playlists()
        return next(
            (row.id for row in owned if playlist.idempotency_key in (row.description or "")), None
        )

    async def create_playlist(self, playlist: NewPlaylist) -> str:
        description = playlist.description
        if playlist.max_playlists:
            await self._remove_oldest_playlists(retained_count=playlist.max_playlists - 1)
            description += " " + TEMPORARY_SUFFIX.format(time.time_ns() // 1_000_000)
        details = {"name": playlist.title, "description": description, "public": playlist.public}
        url = self._user_api.base_url / "me" / "playlists"
        return (await self._user_api.fetch_json(url, _Playlist, json=details, idempotent=False)).id

    async def finalize_playlist(self, playlist_id: str, playlist: NewPlaylist) -> str:
        api = self._user_api
        existing = await api.read(Link(self.name, "playlist", playlist_id), allow_private=True)
        present = {track.uri for track in existing.tracks}
        # Spotify may relink a track to another id, so a playlist of full length is not changed.
        is_full = len(existing.tracks) >= len(playlist.ids)
        absent = [] if is_full else [uri for uri in playlist.ids if uri not in present]
        url = api.base_url / "playlists" / playlist_id / "items"
        for start in range(0, len(absent), ADD_BATCH_SIZE):
            batch = {"uris": absent[start : start + ADD_BATCH_SIZE]}
            await api.fetch_json(url, object, json=batch, idempotent=False)
        return f"https://open.spotify.com/playlist/{playlist_id}"

    async def _search_uri(self, song: Song) -> str | None:
        if song.isrc and (by_isrc := await self._user_api.search_tracks(f"isrc:{song.isrc}")):
            return by_isrc[0].to_track_ref().uri
        if not (song.artist and song.title):
            return None
        title, artist = (
            name.replace('"', " ") for name in (strip_title_suffixes(song.title), song.artist)
        )
        # Search is fuzzy, so accept only results with the same artist and title.
        results = await self._user_api.search_tracks(f'track:"{title}" artist:"{artist}"')
        versions = [
            track
            for track in (row.to_track_ref() for row in results)
            if normalize_name(artist) in map(normalize_name, track.artists)
            and normalize_name(strip_title_suffixes(track.title or "")) == normalize_name(title)
        ]
        exact = [
            track for track in versions if normalize_name(track.title) == normalize_name(song.title)
        ]
        return next((track.uri for track in exact or versions), None)

    async def _fetch_owned_playlists(self) -> list[_Playlist]:
        """Fetch the operator's playlists, excluding those that are only followed."""
        account = await self._user_api.fetch_json(self._user_api.base_url / "me", _Account)
        rows, _ = await self._user_api.fetch_pages(
            self._user_api.base_url / "me/playlists", Page[_Playlist]
        )
        return [row for row in rows if row and row.owner == account]

    async def _remove_oldest_playlists(self, retained_count: int) -> None:
        api = self._user_api
        temporary = sorted(
            (int(match[1]), playlist.id)
            for playlist in await self._fetch_owned_playlists()
            if (match := _TEMPORARY_DESCRIPTION.fullmatch(playlist.description or ""))
        )
        for _, playlist_id in temporary[::-1][retained_count:]:
            try:
                url = api.base_url / "me/library" % {"uris": f"spotify:playlist:{playlist_id}"}
                await api.fetch_json(url, object, method="DELETE")
            except AccessDeniedError:
                # Apps from before February 2026 may have only this older endpoint.
                url = api.base_url / "playlists" / playlist_id / "followers"
                await api.fetch_json(url, object, method="DELETE")
