"""Embeds artists by style, so that a dot product says how close two artists are."""

import numpy as np
from duckdb import DuckDBPyConnection
from scipy.sparse import csr_array

from playrec_db.methods.als.score import QuantizedIvfIndex
from playrec_db.methods.interactions import Interactions
from playrec_db.methods.numeric import get_norms, normalize
from playrec_db.storage.index import FloatArray, Index, IntArray, store_arrays
from playrec_db.storage.sql import read_sql

MAX_EMBEDDING_PLAYLISTS = 100_000
_MAX_INT8 = 127

_CONTEXT_DIMENSIONS, _GENRE_DIMENSIONS = 128, 32
# The dot product that identical genres add to the cosine of two artists' contexts.
_GENRE_WEIGHT = 0.1


def store_artist_embeddings(
    connection: DuckDBPyConnection, interactions: Interactions, rows: IntArray
) -> None:
    """Embed the artists from the playlists `rows` and the factors, and count their playlists.

    Both arrays have a last element for an artist_no of -1.
    """
    artist_count, artists = interactions.artist_count, interactions.term_counts["artist"][rows]
    embeddings = _embed_artists(
        artists[:MAX_EMBEDDING_PLAYLISTS].tocsr(),
        interactions.evidence_weights[rows[:MAX_EMBEDDING_PLAYLISTS]],
        QuantizedIvfIndex(Index(connection), "artist").get_vectors(np.arange(artist_count)),
        read_artist_genres(connection, artist_count),
    )
    store_arrays(
        connection,
        artist_embeddings=np.pad(np.rint(embeddings * _MAX_INT8).astype(np.int8), ((0, 1), (0, 0))),
        artist_playlists=np.append(np.diff(artists.indptr), 0).astype(np.int32),
    )


def read_artist_genres(connection: DuckDBPyConnection, artist_count: int) -> csr_array:
    """Return a unit TF-IDF vector over genres for each of the `artist_count` artists."""
    result = connection.execute(read_sql("queries/training/artist_genres")).fetchnumpy()
    artist_nos, genre_nos, track_counts = map(np.asarray, result.values())
    frequencies = np.bincount(genre_nos, minlength=1).clip(1)
    values = np.sqrt(track_counts) * np.log1p(artist_count / frequencies[genre_nos])
    values /= np.sqrt(np.bincount(artist_nos, values**2))[artist_nos]
    shape = artist_count, len(frequencies)
    return csr_array((values.astype(np.float32), (artist_nos, genre_nos)), shape)


def _embed_artists(
    artist_counts: csr_array,
    playlist_weights: FloatArray,
    artist_factors: FloatArray,
    artist_genres: csr_array,
) -> FloatArray:
    """Return a row for each artist: the unit vector of their context, then their genres.

    An artist's context is the mean of their playlists, and a playlist is the mean of its artists'
    `artist_factors`. That second step smooths the factors of rare artists, which are mostly noise.
    `artist_counts` is playlists by artists, and `artist_genres` is artists by genres.
    """
    frequencies = np.bincount(artist_counts.indices, minlength=len(artist_factors))
    scales = ((frequencies + 5) ** -0.25).astype(np.float32)
    vectors = normalize(artist_factors) * scales[:, np.newaxis]
    counts = artist_counts.sqrt().astype(np.float32)
    playlists = counts @ vectors
    # A playlist whose artists agree says more about each of them than a mixed one does.
    coherence = get_norms(playlists) / np.maximum(counts @ get_norms(vectors), 1e-9)
    weights = (playlist_weights * coherence)[:, np.newaxis]
    playlists = normalize(playlists)
    playlists -= (weights * playlists).sum(axis=0) / max(weights.sum(), 1e-9)
    playlists *= weights
    axes = _find_principal_axes(playlists.T @ playlists, _CONTEXT_DIMENSIONS)
    contexts = normalize(counts.T @ (playlists @ axes))

    axes = _find_principal_axes((artist_genres.T @ artist_genres).toarray(), _GENRE_DIMENSIONS)
    genres = normalize(artist_genres @ axes) * _GENRE_WEIGHT**0.5
    return np.hstack([contexts, genres], dtype=np.float32)


def _find_principal_axes(gram: FloatArray, count: int) -> FloatArray:
    """Return the `count` leading eigenvectors of `gram` as columns."""
    axes: FloatArray = np.linalg.eigh(gram).eigenvectors[:, ::-1][:, :count].astype(np.float32)
    return axes
