"""Builds the tables that serve requests: dense numbers, posting lists and count arrays."""

import unicodedata
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from anyascii import anyascii
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from playrec_db.methods.interactions import (
    ENTRIES_PER_BLOCK,
    Interactions,
    renumber,
    sample_playlists,
)
from playrec_db.methods.numeric import get_tie_breakers
from playrec_db.storage.index import FloatArray, IntArray, store_arrays
from playrec_db.storage.model_tables import registered_table
from playrec_db.storage.sql import read_sql, run_script
from playrec_db.training.settings import TrainSettings

# Unicode's first two planes, without ASCII.
_TRANSLITERATED_CODE_POINTS = range(0x80, 0x20000)
# Length normalization: a long playlist shares terms with many requests by chance.
_LENGTH_POWER = 0.6
_TRACKS_PER_ARTIST = 100


def build_catalog_tables(connection: DuckDBPyConnection, settings: TrainSettings) -> Interactions:
    """Number playlists, tracks, artists and words densely, and build their tables.

    Returns the catalog's interactions, whose rows and columns are those numbers.
    """

    def build_tables(*models: str) -> None:
        for name in models:
            run_script(connection, f"models/{name}", cap=settings.playlists_per_term)

    def read_columns(query: str) -> list[NDArray[Any]]:
        table = connection.sql(read_sql(f"queries/training/{query}")).to_arrow_table()
        return [column.to_numpy() for column in table.columns]

    build_tables("numbered_playlists", "arrays")
    playlist_ids, weights, is_session = read_columns("playlist_weights")
    matrix_by_id = _read_entries(connection, playlist_ids)
    counts = count_column_entries(matrix_by_id)
    count_table = pa.table(
        {"track_id": np.arange(len(counts), dtype=np.int32), "playlist_count": counts}
    )
    with registered_table(connection, "track_counts", count_table):
        build_tables("artists", "track_genres", "instrumental_tracks", "tracks")
    build_tables(
        "hash_tables", "playlist_words", "words", "title_terms", "coverage", "shared_artist_counts"
    )
    build_tables("search_words", "title_spellings", "artist_spellings", "names")
    with registered_table(connection, "transliterated_characters", _transliterate_characters()):
        build_tables("transliterations", "title_keys", "artist_names")

    track_ids, song_nos, artist_nos, album_nos, spotify_ids = read_columns("track_numbers")
    track_nos = np.full(matrix_by_id.shape[1], -1, np.int32)
    track_nos[track_ids] = np.arange(len(track_ids))
    old_ids, new_ids = read_columns("merged_tracks")
    track_nos[old_ids] = track_nos[new_ids]
    store_arrays(
        connection,
        track_ids=track_ids,
        track_nos=track_nos,
        song_nos=song_nos,
        artist_nos=artist_nos,
        album_nos=album_nos,
        spotify_ids=spotify_ids.astype("S22"),
    )

    shape = (len(weights), len(track_ids))
    tracks = csr_array(
        (matrix_by_id.data, renumber(matrix_by_id.indices, track_nos), matrix_by_id.indptr), shape
    )
    del matrix_by_id
    playlist_columns = {
        "playlist_no": np.arange(len(weights), dtype=np.int32),
        "playlist_id": playlist_ids,
        "tracks": pa.LargeListArray.from_arrays(tracks.indptr, tracks.indices),
    }
    with registered_table(connection, "listed_playlists", pa.table(playlist_columns)):
        build_tables("playlists")
    build_tables("song_dates")

    playlist_nos, word_nos, lengths = read_columns("word_entries")
    words = _build_binary_matrix(
        [playlist_nos, word_nos], (len(weights), word_nos.max(initial=0) + 1)
    )
    title_lengths = np.zeros(len(weights), np.int32)
    np.maximum.at(title_lengths, playlist_nos, lengths)
    [(artist_count,)] = connection.execute("select count(*) from serving.artists").fetchall()
    return Interactions(
        *(tracks, words, title_lengths, weights, is_session),
        *(track_ids, song_nos, artist_nos, max(artist_count, 1)),
    )


@cache
def _transliterate_characters() -> pa.Table:
    """Return the ASCII form of each letter, mark, digit and punctuation character outside ASCII."""
    code_points = [
        code_point
        for code_point in _TRANSLITERATED_CODE_POINTS
        if unicodedata.category(chr(code_point))[0] in "LMNP"
    ]
    latin = [anyascii(chr(code_point)) for code_point in code_points]
    return pa.table({"code_point": code_points, "latin": latin})


def _read_entries(connection: DuckDBPyConnection, playlist_ids: IntArray) -> csr_array:
    """Return a binary matrix with a row for each of `playlist_ids` and a column per track_id."""
    [(max_playlist_id, max_track_id)] = connection.execute(
        read_sql("queries/training/last_ids")
    ).fetchall()
    entries = connection.execute(read_sql("queries/training/entries")).fetchnumpy()
    # Entries are sorted by playlist_id, so indexing by id is several times as fast as by number.
    matrix_by_id = _build_binary_matrix(
        [*entries.values()], (max_playlist_id + 1, max_track_id + 1)
    )
    del entries
    return matrix_by_id[playlist_ids]


def _build_binary_matrix(coordinates: list[IntArray], shape: tuple[int, int]) -> csr_array:
    """Return a matrix of `shape` that is True at `coordinates`, which may repeat."""
    rows, columns = coordinates
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape)


def build_postings(
    connection: DuckDBPyConnection, interactions: Interactions, rows: IntArray, max_postings: int
) -> None:
    """Build the inverted index from each song, artist and title word to the playlists `rows`.

    A posting list longer than `max_postings` is sampled.
    """
    run_script(connection, "models/terms")
    is_indexed = np.isin(np.arange(len(interactions.weights)), rows)
    # One transaction, since each commit would rewrite the table's last rows.
    connection.begin()
    for kind, term_counts in interactions.term_counts.items():
        lengths = (
            interactions.title_lengths if kind == "word" else np.diff(interactions.tracks.indptr)
        )
        scales = interactions.weights / np.maximum(lengths, 1).astype(np.float32) ** _LENGTH_POWER
        block_starts = np.searchsorted(
            term_counts.indptr, range(0, term_counts.nnz, ENTRIES_PER_BLOCK)
        )
        for first, end in pairwise(np.union1d(block_starts, [term_counts.shape[1]]).tolist()):
            postings = _sample_postings(term_counts[:, first:end], is_indexed, scales, max_postings)
            with registered_table(connection, "postings", postings):
                run_script(connection, "models/add_terms", kind=kind, first=first)
    connection.commit()
    run_script(connection, "queries/training/index_terms")


def _sample_postings(
    term_counts: csc_array, is_indexed: NDArray[np.bool], scales: FloatArray, max_postings: int
) -> pa.Table:
    """Return the posting list of each column of `term_counts`, cut to about `max_postings`."""
    term_counts.data = term_counts.data * is_indexed[term_counts.indices]
    term_counts.eliminate_zeros()
    counts = np.diff(term_counts.indptr)
    sample_playlists(term_counts, max_postings)
    thousandths = np.rint(1000 * np.sqrt(term_counts.data) * scales[term_counts.indices])
    return pa.table(
        {
            "id_offset": np.arange(len(counts), dtype=np.int32),
            "playlist_count": counts,
            "is_sampled": np.diff(term_counts.indptr) < counts,
            "playlist_nos": pa.ListArray.from_arrays(term_counts.indptr, term_counts.indices),
            "strengths": pa.ListArray.from_arrays(
                term_counts.indptr, thousandths.clip(1, np.iinfo(np.int16).max).astype(np.int16)
            ),
        }
    )


def store_count_arrays(
    connection: DuckDBPyConnection, interactions: Interactions, rows: IntArray
) -> None:
    """Store the counts over the playlists `rows` from which the ranker's features are computed.

    An array indexed by artist_no has an extra last element, for no artist.
    """
    track_count = len(interactions.song_nos)
    counts = count_column_entries(interactions.tracks[rows])
    song_counts = np.bincount(interactions.song_nos, counts, track_count)

    # Sort each artist's tracks by descending count. Ties break pseudo-randomly, to leak nothing.
    track_nos = np.flatnonzero((counts > 0) & (interactions.artist_nos >= 0))
    tie_breakers = get_tie_breakers(interactions.track_ids[track_nos])
    track_nos = track_nos[
        np.lexsort((tie_breakers - counts[track_nos], interactions.artist_nos[track_nos]))
    ]
    artist_nos, slot_count = interactions.artist_nos[track_nos], interactions.artist_count + 1
    sizes = np.bincount(artist_nos, minlength=slot_count)
    ranks = np.arange(len(track_nos)) - (sizes.cumsum() - sizes)[artist_nos]

    arrays = {
        "track_counts": counts,
        "song_counts": song_counts,
        "artist_counts": np.bincount(artist_nos, counts[track_nos], slot_count),
        "artist_hit_counts": np.bincount(artist_nos, counts[track_nos] * (ranks == 0), slot_count),
        "artist_sizes": sizes,
        "artist_starts": np.append(0, np.minimum(sizes, _TRACKS_PER_ARTIST).cumsum()),
        "artist_tracks": track_nos[ranks < _TRACKS_PER_ARTIST],
    }
    int_arrays = {name: array.astype(np.int32) for name, array in arrays.items()}
    store_arrays(connection, **int_arrays)


def count_column_entries(matrix: csr_array) -> IntArray:
    """Return the number of stored entries in each column of `matrix`."""
    counts = np.zeros(matrix.shape[1], np.int32)
    np.add.at(counts, matrix.indices, np.int32(1))  # bincount would first widen every index.
    return counts
