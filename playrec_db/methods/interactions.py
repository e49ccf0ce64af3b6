"""The playlist-by-term matrices from which every model is trained."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from playrec_db.storage.index import FloatArray, IntArray

# Matrix entries converted at a time, which bounds the memory of temporary arrays.
ENTRIES_PER_BLOCK = 4_000_000
_FULL_SESSION_LENGTH = 20


@dataclass
class Interactions:
    """Sparse matrices with a row per playlist, and attributes of their rows and columns."""

    # True where the playlist contains the track.
    tracks: csr_array
    # True where the playlist's title contains the word.
    words: csr_array
    # The word count of each title.
    title_lengths: IntArray
    # The sample weight of each playlist.
    weights: FloatArray
    is_session: NDArray[np.bool]
    # Indexed by track_no. An artist_no of -1 means no artist.
    track_ids: IntArray
    song_nos: IntArray
    artist_nos: IntArray
    artist_count: int

    @cached_property
    def evidence_weights(self) -> FloatArray:
        """Each playlist's weight as evidence that its tracks are similar."""
        lengths = np.diff(self.tracks.indptr)
        # Each pair in a long playlist says less, and a short session may be chance.
        completeness = np.where(self.is_session, np.minimum(lengths / _FULL_SESSION_LENGTH, 1), 1)
        weights: FloatArray = self.weights * completeness * np.sqrt(64 / (lengths + 10))
        return weights.astype(np.float32)

    @cached_property
    def term_counts(self) -> dict[str, csc_array]:
        """A playlist-by-term matrix of occurrence counts for each kind of term."""
        with ThreadPoolExecutor(2) as pool:
            songs = pool.submit(_count_by_group, self.tracks, self.song_nos, len(self.song_nos))
            artists = pool.submit(_count_by_group, self.tracks, self.artist_nos, self.artist_count)
        words = self.words.astype(np.int16).tocsc()
        return {"song": songs.result(), "artist": artists.result(), "word": words}


def _count_by_group(tracks: csr_array, groups: IntArray, group_count: int) -> csc_array:
    """Count each playlist's `tracks` in each of `group_count` `groups`. Group -1 is ignored."""
    columns = renumber(tracks.indices, np.where(groups < 0, group_count, groups))
    entries = np.ones(tracks.nnz, np.int16), columns, tracks.indptr
    # Conversion to CSC makes a playlist's duplicate entries adjacent, without sorting.
    counts = csr_array(entries, (tracks.shape[0], group_count + 1)).tocsc()
    counts.sum_duplicates()
    counts.resize((tracks.shape[0], group_count))
    return counts


def sample_playlists(term_counts: csc_array, sample_sizes: FloatArray | int) -> None:
    """Cut each column of `term_counts` to about its `sample_sizes` playlists, in place.

    All terms sample a prefix of the shuffled rows, so a playlist that shares several is kept.
    """
    counts = np.diff(term_counts.indptr)
    shares = np.minimum(sample_sizes / np.maximum(counts, 1), 1)
    row_limits = np.ceil(term_counts.shape[0] * shares).astype(np.int32)
    term_counts.data *= term_counts.indices < row_limits.repeat(counts)
    term_counts.eliminate_zeros()


def renumber(numbers: IntArray, new_numbers: IntArray) -> IntArray:
    """Return `new_numbers[numbers]` as int32, computed in blocks."""
    renumbered = np.empty(len(numbers), np.int32)
    for start in range(0, len(numbers), ENTRIES_PER_BLOCK):
        block = slice(start, start + ENTRIES_PER_BLOCK)
        renumbered[block] = new_numbers.take(numbers[block])
    return renumbered
