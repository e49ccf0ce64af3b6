"""Selects seeds from a listening history, by play count with exponential time decay."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
from pyarrow import compute

from playrec_db.sources.references import Playlist, TrackRef

_MAX_SEED_COUNT = 100
_HALF_LIFE = np.timedelta64(60, "D")
# The weight of a single play nine months before the latest.
_MIN_WEIGHT = 0.04
# The threshold at which Spotify and Last.fm count a play.
_MIN_PLAY_MS = 30_000


class HistoryAggregator:
    """Combines the plays of several files, since Spotify and ListenBrainz split their exports."""

    def __init__(self) -> None:
        self._song_indexes: dict[object, int] = {}
        self._songs: list[TrackRef] = []
        self._plays: list[pa.Table] = []
        self._notes: list[str] = []

    def add_plays(self, plays: pa.Table, tracks: Sequence[TrackRef], notes: Sequence[str]) -> None:
        """Add one file's `plays`, whose `track` column indexes `tracks`, and its `notes`."""
        songs = pa.array(map(self._register_song, tracks), pa.int32())
        self._plays.append(plays.append_column("song", songs.take(plays["track"])))
        self._notes += notes

    def build_playlists(self) -> list[Playlist]:
        """Return a playlist of seeds for each listener."""
        plays = pa.concat_tables(self._plays)
        listeners = compute.unique(plays["listener"]).drop_null()
        if len(listeners) < 2:
            return [self._build_playlist(plays)]
        codes = compute.index_in(plays["listener"], listeners).fill_null(len(listeners)).to_numpy()
        order, plays = np.argsort(codes, kind="stable"), plays.combine_chunks()
        groups = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
        return [self._build_playlist(plays.take(group)) for group in groups]

    def _register_song(self, track: TrackRef) -> int:
        """Return the song index of `track`, which is the same across albums and ids."""
        song_index = self._song_indexes.setdefault(str(track).casefold(), len(self._songs))
        if song_index == len(self._songs):
            self._songs.append(track)
        elif track.uri and not self._songs[song_index].uri:
            self._songs[song_index] = track
        return song_index

    def _build_playlist(self, plays: pa.Table) -> Playlist:
        is_long = compute.greater_equal(plays["ms_played"], _MIN_PLAY_MS).fill_null(True)
        full_plays = (
            plays.filter(compute.and_not(is_long, plays["skipped"].fill_null(False))) or plays
        )
        played_at = full_plays["played_at"].to_numpy()
        # Ignore future timestamps, which would decay every other play.
        now = np.datetime64(datetime.now(UTC).replace(tzinfo=None))
        latest = played_at.max(where=played_at <= now, initial=played_at.min())
        ages = np.maximum((latest - played_at) / _HALF_LIFE, 0)
        songs, song_indexes = np.unique(full_plays["song"].to_numpy(), return_inverse=True)
        weights = np.bincount(song_indexes, 0.5**ages)
        top_indexes = np.argsort(-weights, kind="stable")[:_MAX_SEED_COUNT]
        tracks = tuple(
            self._songs[song] for song in songs[top_indexes[weights[top_indexes] >= _MIN_WEIGHT]]
        )
        note = "Used the most played recent songs of that listening history."
        return Playlist(tracks, notes=(note, *dict.fromkeys(self._notes)))
