"""The result of parsing a file, in the same types for every format."""

from array import array
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from playrec_db.errors import PlayrecError

if TYPE_CHECKING:
    import pyarrow as pa

FEATURES = (
    "acousticness",
    "danceability",
    "energy",
    "instrumentalness",
    "key",
    "liveness",
    "loudness",
    "mode",
    "speechiness",
    "tempo",
    "time_signature",
    "valence",
)
SPOKEN_WORD_REASON = "is a podcast or an audiobook"
UNIDENTIFIED_REASON = "has neither a Spotify track id nor an artist and a title"


class BadFileError(PlayrecError):
    """A file that cannot be parsed. The message starts with the file's name."""


class UnsupportedFileError(BadFileError):
    """A file with no recognizable tracks. It is skipped if it is in a directory or an archive."""


class Track(Struct, gc=False):
    """The attributes of a track in one row."""

    uri: str | None = None
    title: str | None = None
    artist: str | None = None
    artist_uri: str | None = None
    album: str | None = None
    album_uri: str | None = None
    duration_ms: int | None = None
    # All credited artists, `artist` first. `artist_uris` is parallel to it.
    artists: tuple[str, ...] = ()
    artist_uris: tuple[str | None, ...] = ()
    # The raw cell, if its commas make `artists` ambiguous. The catalog resolves it.
    credit: str | None = None
    artist_popularity: int | None = None
    artist_genres: tuple[str, ...] | None = None
    explicit: bool | None = None
    year: int | None = None
    genres: tuple[str, ...] | None = None
    isrc: str | None = None
    # MusicBrainz's id of the recording.
    mbid: str | None = None
    popularity: int | None = None
    acousticness: float | None = None
    danceability: float | None = None
    energy: float | None = None
    instrumentalness: float | None = None
    key: int | None = None
    liveness: float | None = None
    loudness: float | None = None
    mode: int | None = None
    speechiness: float | None = None
    tempo: float | None = None
    time_signature: int | None = None
    valence: float | None = None


class ParsedPlaylist(Struct, gc=False):
    """A playlist whose `entries` are track indexes, as returned by `ParsedFile.add_track`."""

    entries: "array[int]"
    external_id: str | None = None
    owner: str | None = None
    name: str | None = None
    description: str | None = None
    collaborative: bool | None = None
    modified_at: datetime | None = None
    num_followers: int | None = None
    num_edits: int | None = None
    num_albums: int | None = None
    num_artists: int | None = None
    duration_ms: int | None = None
    # The fallback for `modified_at`. It decreases when the newest tracks are removed.
    last_added_at: datetime | None = None


class Rejection(Struct, gc=False):
    """A rejected row or, if `field` is set, one rejected value of a row."""

    # The location in the file, such as "row 12". The fields are columns of `rejected_rows`.
    place: str
    reason: str
    content: str
    field: str | None = None


@dataclass
class ParsedFile:
    """The output of a reader. `tracks` are indexed from `first_track_index`.

    Slices repeat tracks heavily. A caller that reuses `track_indexes` across files receives each of
    their tracks once, and entries may then refer to the tracks of previous files.
    """

    first_track_index: int = 0
    track_indexes: dict[Hashable, int] = field(default_factory=dict)
    # Reusing it across files avoids allocating 30 MB for each slice.
    buffer: bytearray = field(default_factory=bytearray)
    tracks: list[Track] = field(default_factory=list)
    playlists: list[ParsedPlaylist] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    # Set instead of `playlists` for a listening history, in file order:
    #   listener    string         null if the file has no such column
    #   played_at   timestamp[ms]  in UTC
    #   is_end      bool           whether `played_at` is the play's end, not its start
    #   ms_played   int32          or null
    #   skipped     bool           or null
    #   track       int32          a track index, as in a playlist's entries
    plays: "pa.Table | None" = None
    columns: list[str] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)
    # Set only if the file is text, and not UTF-8.
    encoding: str | None = None
    # The values of `--map` that named a column of this file.
    mapped_columns: set[str] = field(default_factory=set)
    # Such as "a table with no header", for the summary.
    file_format: str = "a table"
    # Whether a table's columns were assigned from their values alone.
    is_inferred: bool = False
    is_slice: bool = False
    is_challenge: bool = False

    def add_track(self, track: Track) -> int:
        """Append `track` and return its index."""
        self.tracks.append(track)
        return self.first_track_index + len(self.tracks) - 1

    def add_rejection(
        self, location: str, reason: str, content: str, field: str | None = None
    ) -> None:
        """Record that the row at `location`, or only its `field`, was rejected for `reason`."""
        self.rejections.append(Rejection(location, reason, content[:500], field))
