"""Builds the neighbour tables: each song's, artist's and word's songs, and each artist's artists.

A pair's relevance combines co-occurrence with the score of a one-term ALS fold-in. Its distance is
that of the two artists' embeddings. The scorer weights the distance by the length of the request.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from playrec_db.methods.als.score import Factors
from playrec_db.methods.interactions import Interactions, sample_playlists
from playrec_db.methods.item_knn.cooccurrence import (
    Pairs,
    count_pairs,
    encode_evidence,
    select_top_per_row,
    split_blocks,
)
from playrec_db.methods.item_knn.distances import compute_distances, get_exponents
from playrec_db.methods.item_knn.embeddings import MAX_EMBEDDING_PLAYLISTS, read_artist_genres
from playrec_db.storage.index import FloatArray, Index, IntArray
from playrec_db.storage.model_tables import registered_table
from playrec_db.storage.sql import read_sql, run_script

# The weight of the co-occurrence probability, relative to the ALS score.
_COOCCURRENCE_WEIGHT = 0.35
# Logarithms are stored as uint8, in steps of 1 / this. score_item_knn.sql has the same value.
_LOG_STEPS = 16

# These bound the time and the size of the tables in a large catalog.
_MAX_TERMS_PER_KIND = 150_000
_MAX_TARGETS = 300_000
_MAX_SAMPLED_ENTRIES = 6_000_000
_MAX_NEIGHBOURS, _MAX_SIMILAR_ARTISTS = 250, 50
# The most probable pairs of each term, whose distances are computed.
_SHORTLIST_LENGTH = 500
# A catalog with fewer entries keeps every term and pair, up to _MAX_NEIGHBOURS.
_MIN_PRUNED_ENTRIES = 100_000

# An artist in fewer playlists borrows the most typical playlists of their genres.
_MIN_PLAYLISTS_WITHOUT_GENRES = 3
_PLAYLISTS_PER_GENRE = 10
_BORROWED_WEIGHT = 0.3


@dataclass(frozen=True)
class _Pruning:
    """The limits for one kind of term."""

    min_playlists: int
    # A term in at least this many playlists keeps only the pairs that share two.
    min_playlists_for_support: int
    # A term keeps this many neighbours times the square root of its playlist count.
    neighbour_factor: int


_PRUNING = {
    "song": _Pruning(4, 0, 16),
    "artist": _Pruning(1, 60, 20),
    "word": _Pruning(1, 10, 30),
}
_NO_PRUNING = _Pruning(1, 60, _MAX_NEIGHBOURS)


@dataclass(frozen=True)
class _Terms:
    """The terms of one kind that get neighbours. Each array has an element for each term."""

    kind: str
    term_nos: IntArray
    # A song's artist, or the artist. It is unused for a word.
    artist_nos: IntArray
    playlist_counts: IntArray
    is_sampled: NDArray[np.bool]
    evidence: csr_array
    min_supports: IntArray
    limits: IntArray


def train_item_knn(
    connection: DuckDBPyConnection, interactions: Interactions, max_playlists_per_term: int
) -> None:
    """Build the neighbour tables from `interactions` and the stored factors and embeddings.

    A term's pairs are counted in a sample of at most about `max_playlists_per_term` playlists.
    """
    trainer = _Trainer(connection, interactions, max_playlists_per_term)
    run_script(connection, "models/neighbours")
    songs = _build_targets(interactions.term_counts["song"].tocsr())
    # One transaction, since each commit would rewrite the table's last rows.
    connection.begin()
    for kind in _PRUNING:
        terms = trainer.select_terms(kind)
        _insert_blocks(connection, "add_neighbours", trainer.find_songs, terms, songs)
        if kind == "artist":
            artists = _build_targets(interactions.term_counts["artist"].tocsr())
            _insert_blocks(connection, "add_similar_artists", trainer.find_artists, terms, artists)
    connection.commit()
    run_script(connection, "queries/training/index_neighbours")


class _Trainer:
    """Holds the weights, factors and embeddings that every block of terms needs."""

    def __init__(
        self, connection: DuckDBPyConnection, interactions: Interactions, max_sample_size: int
    ) -> None:
        self._connection, self._interactions = connection, interactions
        self._max_sample_size = max_sample_size
        index = Index(connection)
        self._factors = Factors(index)
        self._weights = interactions.evidence_weights
        self._song_counts = np.diff(interactions.term_counts["song"].indptr)
        self._genres = read_artist_genres(connection, interactions.artist_count)
        self._embeddings = index.array("artist_embeddings")
        self._artist_counts = index.array("artist_playlists")

    def select_terms(self, kind: str) -> _Terms:
        """Return the most frequent terms of `kind`, each with a weighted sample of playlists."""
        interactions = self._interactions
        is_pruned = interactions.tracks.nnz >= _MIN_PRUNED_ENTRIES
        pruning = _PRUNING[kind] if is_pruned else _NO_PRUNING
        counts = np.diff(interactions.term_counts[kind].indptr)
        is_eligible = counts >= pruning.min_playlists
        if kind == "artist":
            is_eligible |= np.diff(self._genres.indptr) > 0
        most_frequent = np.argsort(-counts, kind="stable")[:_MAX_TERMS_PER_KIND]
        term_nos = np.sort(most_frequent[is_eligible[most_frequent]]).astype(np.int32)
        counts = counts[term_nos]

        sample = interactions.term_counts[kind][:, term_nos]
        sample_playlists(sample, _allocate_samples(counts, self._max_sample_size))
        counted = sample.T.astype(bool)
        weights = counted @ diags_array(self._weights)
        is_sampled = np.diff(counted.indptr) < counts
        min_supports = np.where(counts >= pruning.min_playlists_for_support, 2, 0)
        if kind == "word":
            # A reason names one label of the word, so it may count only that label's playlists.
            counted = counted * self._read_labelled_playlists()[term_nos]
            min_supports[np.diff(counted.indptr) < pruning.min_playlists_for_support] = 0
        if kind == "artist":
            is_rare = diags_array(counts < _MIN_PLAYLISTS_WITHOUT_GENRES, dtype=np.float32)
            weights = weights + is_rare @ self._genres[term_nos] @ self._find_genre_playlists()
        limits = pruning.neighbour_factor * np.sqrt(np.maximum(counts, 2))
        return _Terms(
            kind,
            term_nos,
            interactions.artist_nos[term_nos] if kind == "song" else term_nos,
            counts,
            is_sampled,
            encode_evidence(csr_array(weights), csr_array(counted)),
            min_supports,
            np.minimum(limits, _MAX_NEIGHBOURS).astype(int),
        )

    def find_songs(self, terms: _Terms, songs: csr_array, block: slice) -> pa.Table:
        """Return the nearest of `songs` for each of the `terms` in `block`."""
        artist_nos, term_nos = self._interactions.artist_nos, terms.term_nos[block]
        pairs = self._shortlist_pairs(terms, block, songs, self._song_counts, artist_nos)
        if terms.kind == "song":
            pairs = pairs.take(np.flatnonzero(pairs.target_nos != term_nos[pairs.rows]))
        # The selection must serve long requests too, which discount the distance.
        scores = pairs.probabilities * np.exp(-0.6 * pairs.distances)
        pairs = pairs.take(select_top_per_row(pairs.rows, scores, terms.limits[block]))

        user_vectors = self._factors.fold_in_each(terms.kind, term_nos)
        als_scores = self._factors.songs.score_pairs(user_vectors, pairs.rows, pairs.target_nos)
        relevances = np.maximum(als_scores, 0) + _COOCCURRENCE_WEIGHT * pairs.probabilities
        return _build_table(
            terms,
            block,
            pairs,
            song_nos=pairs.target_nos.astype(np.int32),
            costs=_quantize(-np.log(relevances)),
            distances=_quantize(pairs.distances),
        )

    def find_artists(self, terms: _Terms, artists: csr_array, block: slice) -> pa.Table:
        """Return the nearest of `artists` for each of the artist `terms` in `block`."""
        term_nos, all_nos = terms.term_nos[block], np.arange(artists.shape[1])
        pairs = self._shortlist_pairs(terms, block, artists, self._artist_counts, all_nos)
        pairs = pairs.take(np.flatnonzero(pairs.target_nos != term_nos[pairs.rows]))
        # The root puts the score on the scale of a cosine, and does not change the order.
        exponents = 1.5 * get_exponents(terms.playlist_counts[block])[pairs.rows]
        scores = np.exp((np.log(pairs.probabilities) - 1.5 * pairs.distances) / exponents)
        limits = np.minimum(terms.limits[block] // 3 + 1, _MAX_SIMILAR_ARTISTS)
        top = select_top_per_row(pairs.rows, scores, limits)
        pairs = pairs.take(top)
        return _build_table(
            terms, block, pairs, artist_nos=pairs.target_nos.astype(np.int32), scores=scores[top]
        )

    def _shortlist_pairs(
        self,
        terms: _Terms,
        block: slice,
        targets: csr_array,
        target_counts: IntArray,
        target_artist_nos: IntArray,
    ) -> Pairs:
        """Return the most probable `targets` of the `terms` in `block`, with their distances."""
        pairs = count_pairs(terms.evidence[block], targets, terms.min_supports[block])
        scores = pairs.probabilities * (target_counts[pairs.target_nos] + 3) ** -0.2
        limits = np.minimum(6 * terms.limits[block], _SHORTLIST_LENGTH)
        pairs = pairs.take(select_top_per_row(pairs.rows, scores, limits))
        if terms.kind == "word":
            return pairs
        seed_nos, artist_nos = (
            terms.artist_nos[block][pairs.rows],
            target_artist_nos[pairs.target_nos],
        )
        distances = compute_distances(self._embeddings, self._artist_counts, seed_nos, artist_nos)
        return replace(pairs, distances=distances)

    def _find_genre_playlists(self) -> csr_array:
        """Return each genre's weight for the playlists that are most typical of it."""
        artists = self._interactions.term_counts["artist"][:MAX_EMBEDDING_PLAYLISTS]
        shares = csr_array(self._genres.T @ artists.T).tocoo()
        lengths = np.diff(self._interactions.tracks.indptr)[shares.col]
        limits = np.full(shares.shape[0], _PLAYLISTS_PER_GENRE)
        top = select_top_per_row(shares.row, shares.data / (lengths + 20), limits)
        weights = np.full(len(top), _BORROWED_WEIGHT, np.float32)
        shape = shares.shape[0], len(self._weights)
        return csr_array((weights, (shares.row[top], shares.col[top])), shape)

    def _read_labelled_playlists(self) -> csr_array:
        """Return words by playlists, true where the word has its reason's label."""
        query = read_sql("queries/training/labelled_playlists")
        rows, columns, values = map(
            np.asarray, self._connection.execute(query).fetchnumpy().values()
        )
        return csr_array((values, (rows, columns)), self._interactions.words.shape[::-1])


def _allocate_samples(playlist_counts: IntArray, max_sample_size: int) -> FloatArray:
    """Return a sample size for each of `playlist_counts`, within _MAX_SAMPLED_ENTRIES in total."""
    sizes = np.minimum(playlist_counts, max_sample_size).astype(float)
    factor = float(max_sample_size) ** 0.5
    while sizes.sum() > _MAX_SAMPLED_ENTRIES:
        factor *= 0.8
        sizes = np.minimum(sizes, factor * np.sqrt(playlist_counts))
    return sizes


def _build_targets(counts: csr_array) -> csr_array:
    """Return ones where `counts` has one of its most frequent columns."""
    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    is_target = np.zeros(counts.shape[1], bool)
    is_target[np.argsort(-frequencies, kind="stable")[:_MAX_TARGETS]] = True
    counts.data = is_target[counts.indices]
    counts.eliminate_zeros()
    return counts


def _insert_blocks(
    connection: DuckDBPyConnection,
    script: str,
    find_neighbours: Callable[[_Terms, csr_array, slice], pa.Table],
    terms: _Terms,
    targets: csr_array,
) -> None:
    """Run `find_neighbours` on every core, and insert its rows with the SQL file `script`."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        blocks: Iterator[slice] = split_blocks(terms.evidence, targets)
        tables = list(pool.map(partial(find_neighbours, terms, targets), blocks))
    if tables:
        with registered_table(connection, "new_rows", pa.concat_tables(tables)):
            run_script(connection, f"models/{script}", kind=terms.kind)


def _build_table(
    terms: _Terms, block: slice, pairs: Pairs, **columns: IntArray | FloatArray
) -> pa.Table:
    """Return a row for each of the `terms` in `block`, with its `pairs` as lists of `columns`."""
    offsets = pairs.rows.searchsorted(np.arange(block.stop - block.start + 1)).astype(np.int32)
    columns["shared_counts"] = pairs.shared_counts.clip(max=np.iinfo(np.int16).max).astype(np.int16)
    return pa.table(
        {
            "number": terms.term_nos[block],
            "playlist_count": terms.playlist_counts[block],
            "is_sampled": terms.is_sampled[block],
        }
        | {name: pa.ListArray.from_arrays(offsets, values) for name, values in columns.items()}
    )


def _quantize(logarithms: FloatArray) -> IntArray:
    return np.rint(logarithms * _LOG_STEPS).clip(0, 255).astype(np.uint8)
