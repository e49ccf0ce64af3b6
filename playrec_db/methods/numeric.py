"""Vectorized operations that scoring and training share."""

import numpy as np

from playrec_db.storage.index import FloatArray, IntArray

# The fractional parts of its multiples are evenly distributed.
_GOLDEN_RATIO = 0.6180339887
# Pairs per block, so that the gathered vectors stay in the CPU's cache.
_BLOCK_SIZE = 256


class GroupedSum:
    """Sums `values` by `keys`: a `group by` for arrays too small to justify a query."""

    def __init__(self, keys: IntArray, values: FloatArray) -> None:
        # Sorting each key and its index as one integer is several times as fast as argsort.
        packed = np.sort(keys.astype(np.int64) << 32 | np.arange(len(keys)))
        sorted_keys, self._order = packed >> 32, packed & 0xFFFF_FFFF
        is_first = np.ones(len(keys), bool)
        is_first[1:] = sorted_keys[1:] != sorted_keys[:-1]
        self._starts = is_first.nonzero()[0]
        self.keys = sorted_keys[self._starts]
        self.totals = self.sum(values)

    def sum(self, values: FloatArray | IntArray) -> FloatArray:
        """Sum `values`, which are aligned with the constructor's, for each key."""
        totals: FloatArray = np.add.reduceat(values[self._order], self._starts, dtype=float)
        return totals

    def min(self, values: FloatArray) -> FloatArray:
        """Return each key's minimum of `values`, which are aligned with the constructor's."""
        return np.minimum.reduceat(values[self._order], self._starts)

    def look_up(
        self, keys: IntArray, *columns: FloatArray, default: float = np.nan
    ) -> list[FloatArray]:
        """Return each of `columns` at `keys`, with `default` for a missing or negative key."""
        if not len(self.keys):
            return [np.full(len(keys), default, float) for _ in columns]
        indices = self.keys[:-1].searchsorted(keys)
        is_found = (self.keys[indices] == keys) & (keys >= 0)
        return [np.where(is_found, column[indices], default) for column in columns]


def get_tie_breakers(ids: IntArray) -> FloatArray:
    """Return a deterministic pseudo-random number in [0, 1) for each of `ids`."""
    multiples: FloatArray = ids * _GOLDEN_RATIO
    multiples -= np.floor(multiples)
    return multiples


def concatenate_ranges(starts: IntArray, sizes: IntArray) -> IntArray:
    """Return the integers of the ranges that begin at `starts` and have `sizes`."""
    offsets: IntArray = np.repeat(starts - sizes.cumsum() + sizes, sizes)
    return offsets + np.arange(len(offsets))


def rank_within_groups(groups: IntArray) -> IntArray:
    """Return the number of earlier entries of `groups` that equal each entry."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(groups), int)
    ranks[order] = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    return ranks


def multiply_pairs(
    left: FloatArray, left_rows: IntArray, right: IntArray, right_rows: IntArray
) -> FloatArray:
    """Return the dot product of `left[left_rows[i]]` and `right[right_rows[i]]` for each i."""
    products = np.empty(len(left_rows), np.float32)
    for start in range(0, len(products), _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        gathered = right.take(right_rows[block], axis=0).astype(np.float32)
        products[block] = np.vecdot(left.take(left_rows[block], axis=0), gathered)
    return products


def normalize(vectors: FloatArray) -> FloatArray:
    """Scale each row of `vectors` to unit length. A row of zeros is unchanged."""
    return vectors / np.maximum(get_norms(vectors)[..., np.newaxis], 1e-12)


def get_norms(vectors: FloatArray) -> FloatArray:
    """Return the Euclidean length of each row of `vectors`."""
    norms: FloatArray = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return norms
