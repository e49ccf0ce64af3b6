"""Builds an inverted file (IVF) index, so that a search scans only a few cells of vectors."""

import numpy as np
from scipy.sparse import csr_array

from playrec_db.methods.numeric import get_norms, normalize
from playrec_db.storage.index import FloatArray, IntArray

_FIRST_CELL_SIZE = 1000
_VECTORS_PER_CELL, _MAX_CELLS = 150, 512
_ITERATIONS, _SAMPLES_PER_CELL = 3, 40


def build_ivf_cells(vectors: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return the cell of each of `vectors`, and the centroids of the cells from 1.

    Cell 0 holds the vectors with the largest norms. A centroid is scaled to its cell's largest
    norm, so its dot product with a query estimates the cell's highest score.
    """
    norms = get_norms(vectors)
    remaining = np.argsort(-norms, kind="stable")[_FIRST_CELL_SIZE:]
    cells = np.zeros(len(vectors), np.int32)
    cell_count = min(-(-len(remaining) // _VECTORS_PER_CELL), _MAX_CELLS)
    if not cell_count:
        return cells, vectors[:0]

    # Spherical k-means on a sample, weighted by norm.
    rng = np.random.default_rng(0)
    sample = vectors[rng.permutation(remaining)[: _SAMPLES_PER_CELL * cell_count]]
    centroids = normalize(sample[:cell_count])
    for _ in range(_ITERATIONS):
        membership = (
            np.ones(len(sample), np.float32),
            (_assign_cells(sample, centroids), range(len(sample))),
        )
        centroids = normalize(csr_array(membership, (cell_count, len(sample))) @ sample)
    assignments = _assign_cells(vectors, centroids)[remaining]
    cells[remaining] = 1 + assignments
    max_norms = np.zeros(cell_count, np.float32)
    np.maximum.at(max_norms, assignments, norms[remaining])
    return cells, centroids * max_norms[:, np.newaxis]


def _assign_cells(vectors: FloatArray, centroids: FloatArray) -> IntArray:
    blocks = np.array_split(vectors, len(vectors) // 2000 + 1)
    return np.concatenate([(block @ centroids.T).argmax(axis=1) for block in blocks])
