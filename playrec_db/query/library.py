"""Matches a library, which is the only songs that a list may hold, to the catalog."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from playrec_db.query.match import match_tracks
from playrec_db.storage.index import Index
from playrec_db.types import SeedInput, TrackRef

_CACHE_SIZE = 4


@dataclass(frozen=True, slots=True)
class LibrarySong:
    """A row of the table library_songs. Each `item_id` is the music server's own."""

    item_id: str
    title: str | None = None
    artist: str | None = None
    artists: Sequence[str] = field(default=(), hash=False)
    artist_item_id: str | None = None
    album: str | None = None
    album_item_id: str | None = None
    genres: Sequence[str] = field(default=(), hash=False)
    year: int | None = None
    duration_ms: int | None = None
    isrc: str | None = None
    mbid: str | None = None
    play_count: int = 0
    is_starred: bool = False
    last_played_at: datetime | None = None

    @property
    def reference(self) -> TrackRef:
        artists = tuple(self.artists or filter(None, [self.artist]))
        return TrackRef(None, self.title, artists, self.isrc, mbid=self.mbid)


class MatchedLibrary(dict[int, int]):
    """Maps the song_no of each of `tracks` that `index` has to its first row in `tracks`.

    `songs` have the tags of `tracks`, if any.
    """

    def __init__(
        self, index: Index, tracks: Sequence[TrackRef], songs: Sequence[LibrarySong] = ()
    ) -> None:
        self.tracks, self.songs = tracks, songs or [LibrarySong("")] * len(tracks)
        self.seeds = match_tracks(index, tracks)
        rows = reversed([*enumerate(self.seeds)])
        super().__init__((seed.song_no, row) for row, seed in rows if seed.song_no is not None)
        # What later stages derive from this library, by type.
        self.derived: dict[type, Any] = {}

    def find_rows(self, inputs: Iterable[SeedInput]) -> tuple[int, ...]:
        """Return the rows of the songs that `inputs` name exactly."""
        names = (str(seed) for one in inputs for seed in (*one.phrases, *one.playlist.tracks))
        rows = (self._rows_by_name.get(name.casefold()) for name in names)
        return tuple(row for row in rows if row is not None)

    @cached_property
    def _rows_by_name(self) -> dict[str, int]:
        return {
            str(track).casefold(): row for row, track in enumerate(self.tracks) if track.artists
        }


def match_library(index: Index, tracks: Sequence[TrackRef]) -> MatchedLibrary:
    """Return `tracks` matched to `index`. The latest few libraries are cached by content."""
    if isinstance(tracks, MatchedTracks):
        return tracks.library
    cache: deque[MatchedLibrary] = index.get_or_load(
        MatchedLibrary, lambda _: deque(maxlen=_CACHE_SIZE)
    )
    tracks = tuple(tracks)
    for library in [*cache]:
        if library.tracks == tracks:
            return library
    cache.append(library := MatchedLibrary(index, tracks))
    return library


class MatchedTracks(tuple[TrackRef, ...]):
    """A value for `Request.among` that carries its match, and so its tags."""

    library: MatchedLibrary
