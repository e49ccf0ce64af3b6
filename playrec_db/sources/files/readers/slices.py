"""Slices of the Million Playlist Dataset, full or reduced, and its challenge set.

A slice has 66,000 entries, so this is the one reader that is written for speed.
"""

from array import array
from collections.abc import Hashable
from contextvars import ContextVar
from datetime import timedelta
from operator import attrgetter
from typing import Annotated, Any

from msgspec import Meta, Struct, json

from playrec_db.sources.files import values
from playrec_db.sources.files.parsed_file import (
    UNIDENTIFIED_REASON,
    ParsedFile,
    ParsedPlaylist,
    Track,
)
from playrec_db.sources.files.times import UNIX_EPOCH

_Count = Annotated[int, Meta(ge=0, lt=2**31)]
_current_output: ContextVar[ParsedFile] = ContextVar("current_output")


class _Entry(Struct, gc=False):
    pos: int = 0
    artist_name: str | None = None
    track_uri: str | None = None
    artist_uri: str | None = None
    track_name: str | None = None
    album_uri: str | None = None
    duration_ms: Annotated[int, Meta(ge=-1, lt=2**31)] | None = None
    album_name: str | None = None


class _Playlist(Struct, gc=False):
    tracks: list[_Entry]
    pid: int | str | None = None
    name: str | int | None = None
    description: str | None = None
    collaborative: bool | None = None
    modified_at: Annotated[int, Meta(ge=0, lt=2**34)] | None = None
    num_followers: _Count | None = None
    num_edits: _Count | None = None
    num_albums: _Count | None = None
    num_artists: _Count | None = None
    duration_ms: Annotated[int, Meta(ge=0, lt=2**62)] | None = None
    num_holdouts: int | None = None
    num_samples: int | None = None

    def __post_init__(self) -> None:
        # Using and freeing each playlist's strings at once, while they are still in the CPU's
        # cache, halves the time that decoding takes.
        _add_playlist(self, _current_output.get())
        self.tracks = []


class _Slice(Struct, gc=False):
    playlists: list[_Playlist]


# Not strict, so that the string "false" is a boolean.
_decode_slice = json.Decoder(_Slice, strict=False).decode
_get_position = attrgetter("pos")
_get_track_key = attrgetter("track_uri", "artist_name", "track_name", "artist_uri", "album_uri")


def read_slice(data: bytearray | str, parsed: ParsedFile) -> None:
    """Decode `data` into `parsed`. Raises msgspec.ValidationError if it has another schema."""
    token = _current_output.set(parsed)
    try:
        _decode_slice(data)
    finally:
        _current_output.reset(token)


def _add_playlist(playlist: _Playlist, parsed: ParsedFile) -> None:
    parsed.is_slice = True
    parsed.is_challenge |= playlist.num_holdouts is not None or playlist.num_samples is not None
    modified_at = playlist.modified_at
    parsed.playlists.append(
        ParsedPlaylist(
            _index_entries(sorted(playlist.tracks, key=_get_position), parsed),
            external_id=None if playlist.pid is None else str(playlist.pid),
            name=None if playlist.name is None else str(playlist.name),
            description=playlist.description,
            collaborative=playlist.collaborative,
            modified_at=None
            if modified_at is None
            else UNIX_EPOCH + timedelta(seconds=modified_at),
            num_followers=playlist.num_followers,
            num_edits=playlist.num_edits,
            num_albums=playlist.num_albums,
            num_artists=playlist.num_artists,
            duration_ms=playlist.duration_ms,
        )
    )


def _index_entries(entries: list[_Entry], parsed: ParsedFile) -> "array[int]":
    keys: list[Hashable] = [entry.album_uri and entry.track_uri for entry in entries]
    if not all(keys):  # Keyed by URI alone, a reduced entry would shadow a later, full one.
        keys = list(map(_get_track_key, entries))
    known_indexes = parsed.track_indexes
    track_indexes: list[Any] = list(map(known_indexes.get, keys))
    for index in [index for index, track_index in enumerate(track_indexes) if track_index is None]:
        track = _build_track(entries[index])
        if track.uri or (track.title and track.artist):
            track_indexes[index] = known_indexes[keys[index]] = parsed.add_track(track)
        else:
            location = f"playlist {len(parsed.playlists) + 1}, entry {index + 1}"
            parsed.add_rejection(
                location, UNIDENTIFIED_REASON, json.encode(entries[index]).decode()
            )
    if parsed.rejections:
        track_indexes = [track_index for track_index in track_indexes if track_index is not None]
    return array("i", track_indexes)


def _build_track(entry: _Entry) -> Track:
    uri = entry.track_uri
    if uri and not uri.startswith("spotify:track:"):
        try:
            uri = values.parse_track_uri(uri)
        except ValueError:
            uri = None
    artist, artist_uri = _nullify_blank(entry.artist_name), entry.artist_uri or None
    return Track(
        uri or None,
        _nullify_blank(entry.track_name),
        artist,
        artist_uri,
        _nullify_blank(entry.album_name),
        entry.album_uri or None,
        entry.duration_ms if (entry.duration_ms or 0) > 0 else None,
        (artist,) if artist else (),
        (artist_uri,) if artist else (),
    )


def _nullify_blank(name: str | None) -> str | None:
    return name if name and not name.isspace() else None
