"""Measures how close candidates are to a seed's artist, with the artists' embeddings."""

import numpy as np

from playrec_db.methods.numeric import multiply_pairs
from playrec_db.storage.index import FloatArray, IntArray

_MIN_CLOSENESS = 0.05
# The exponent of the closeness to an artist in _REFERENCE_COUNT playlists.
_EXPONENT, _REFERENCE_COUNT, _COUNT_OFFSET = 10, 180, 20


def compute_distances(
    embeddings: IntArray, playlist_counts: IntArray, seed_nos: IntArray, artist_nos: IntArray
) -> FloatArray:
    """Return the log-penalty of each of `artist_nos` for the seed artist at the same index.

    The closeness is the dot product of two `embeddings`, relative to the seed's with itself. Its
    exponent grows as the seed's `playlist_counts` fall, since co-occurrence is then noisier.
    """
    unique_nos, rows = np.unique(seed_nos, return_inverse=True)
    seeds = embeddings[unique_nos].astype(np.float32)
    squared_norms = np.einsum("ij,ij->i", seeds, seeds)
    closeness = multiply_pairs(seeds, rows, embeddings, artist_nos) / squared_norms.clip(1)[rows]
    exponents = get_exponents(playlist_counts[unique_nos]) * (squared_norms > 0)
    distances: FloatArray = -np.log(closeness.clip(_MIN_CLOSENESS, 1)) * exponents[rows]
    return distances


def get_exponents(playlist_counts: IntArray) -> FloatArray:
    """Return the exponent of the closeness to seed artists that are in `playlist_counts`."""
    ratios = (_REFERENCE_COUNT + _COUNT_OFFSET) / (playlist_counts + _COUNT_OFFSET)
    return (_EXPONENT * np.sqrt(ratios)).astype(np.float32)
