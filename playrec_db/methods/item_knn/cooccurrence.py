"""Counts the playlists that terms share with songs or artists, a block of terms at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from playrec_db.storage.index import FloatArray, IntArray

# One sparse product gives both sums: the count in the low bits, and the weight in the others.
_COUNT_BITS = 24
_WEIGHT_STEPS = 256
# Added to a term's total weight, which shrinks the probabilities of a rare term.
_SHRINKAGE = 3
# The weight of a pair that shares a single playlist, relative to its share of the playlists.
_SINGLETON_DISCOUNT = 0.4
# Multiplications per block, which bounds the memory of its product.
_PRODUCTS_PER_BLOCK = 2_000_000


@dataclass(frozen=True)
class Pairs:
    """Parallel arrays with an element for each pair of a term and a target, sorted by term."""

    # The term's row within its block.
    rows: IntArray
    target_nos: IntArray
    shared_counts: IntArray
    # The weighted share of the term's playlists that contain the target.
    probabilities: FloatArray
    distances: FloatArray

    def take(self, indices: IntArray) -> Self:
        """Return the pairs at `indices`."""
        columns = {field.name: getattr(self, field.name)[indices] for field in fields(self)}
        return replace(self, **columns)


def encode_evidence(weights: csr_array, counted: csr_array) -> csr_array:
    """Pack the playlist `weights` of each term with the ones of `counted`, which is a subset."""
    encoded = weights.astype(np.int64)
    encoded.data = np.ceil(weights.data * _WEIGHT_STEPS).astype(np.int64) << _COUNT_BITS
    return encoded + counted.astype(np.int64)


def split_blocks(evidence: csr_array, targets: csr_array) -> Iterator[slice]:
    """Yield ranges of the rows of `evidence` whose products with `targets` cost about the same."""
    costs = np.append(0, np.diff(targets.indptr)[evidence.indices].cumsum())[evidence.indptr]
    starts = np.searchsorted(costs, range(0, costs[-1], _PRODUCTS_PER_BLOCK))
    for start, end in pairwise(np.union1d(starts, [evidence.shape[0]]).tolist()):
        yield slice(start, end)


def count_pairs(evidence: csr_array, targets: csr_array, min_supports: IntArray) -> Pairs:
    """Return the pairs of a row of `evidence` and a column of `targets` with enough support.

    `min_supports` gives each row's minimum number of shared playlists.
    """
    product = evidence @ targets
    counts = product.data & (1 << _COUNT_BITS) - 1
    kept = np.flatnonzero(counts >= min_supports.repeat(np.diff(product.indptr)))
    sizes, counts = np.diff(kept.searchsorted(product.indptr)), counts[kept].astype(np.int32)
    rows = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
    totals = (evidence.sum(axis=1) >> _COUNT_BITS) + _SHRINKAGE * _WEIGHT_STEPS
    probabilities = ((product.data[kept] >> _COUNT_BITS) / totals[rows]).astype(np.float32)
    probabilities[counts < 2] *= _SINGLETON_DISCOUNT
    return Pairs(rows, product.indices[kept], counts, probabilities, np.zeros_like(probabilities))


def select_top_per_row(rows: IntArray, scores: FloatArray, limits: IntArray) -> IntArray:
    """Return the indices of the `limits[row]` highest `scores` of each row, in descending order.

    `rows` must be sorted, and `scores` must not be negative.
    """
    # The bits of a non-negative float sort as it does, so that one integer key replaces lexsort.
    descending = np.iinfo(np.int32).max - scores.astype(np.float32).view(np.int32)
    # Sorting keys that end in their own index is several times as fast as argsort.
    index_bits = len(rows).bit_length()
    score_bits = min(63 - index_bits - len(limits).bit_length(), 31)
    keys = rows.astype(np.int64) << score_bits | descending >> 31 - score_bits
    order = np.sort(keys << index_bits | np.arange(len(rows))) & (1 << index_bits) - 1
    sizes = np.bincount(rows, minlength=len(limits))
    ranks = np.arange(len(rows)) - (sizes.cumsum() - sizes)[rows]
    selected: IntArray = order[ranks < limits[rows]]
    return selected
