"""Fits implicit ALS on playlists by their songs, artists and title words together.

One model can then fold in any query, even one with only artists or a title.
"""

import time
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix, hstack
from threadpoolctl import threadpool_limits

from playrec_db.methods.als.ivf_index import build_ivf_cells
from playrec_db.methods.als.score import TERM_KINDS, compute_confidence
from playrec_db.methods.als.settings import AlsSettings
from playrec_db.methods.interactions import Interactions
from playrec_db.methods.numeric import get_norms
from playrec_db.storage.index import FloatArray, IntArray, store_arrays
from playrec_db.storage.model_tables import record_model, registered_table
from playrec_db.storage.sql import run_script

_MAX_INT8 = 127
# From this many playlists, pretraining on a sample replaces half of the iterations.
_MIN_PRETRAIN_PLAYLISTS = 90_000
_PRETRAIN_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class Factorisation:
    """A fitted model, with a vector for each playlist in `rows` and each term in `terms`."""

    rows: IntArray
    playlist_vectors: FloatArray
    # Terms are numbered through songs, then artists, then words: the first number of each kind.
    kind_offsets: IntArray
    terms: IntArray
    term_vectors: FloatArray
    confidences: FloatArray
    seconds: float


def factorise(
    interactions: Interactions,
    rows: IntArray,
    settings: AlsSettings,
    iterations: int,
    warm_start: Factorisation | None = None,
) -> Factorisation:
    """Run `iterations` of ALS on a sample of the playlists `rows`, from any `warm_start`."""
    started = time.perf_counter()
    factor_count = settings.als_factors or (256 if len(rows) <= 50_000 else 128)
    rows = rows[: settings.als_playlists]
    matrices = [interactions.term_counts[kind][rows] for kind in TERM_KINDS]
    kind_offsets = np.cumsum([0, *(term_counts.shape[1] for term_counts in matrices[:-1])])
    counts = np.concatenate([np.diff(term_counts.indptr) for term_counts in matrices])
    terms = _select_terms(counts, settings.als_terms)
    matrix = csr_matrix(hstack(matrices, "csc")[:, terms])
    del matrices

    # Down-weight popular terms, which are less informative about a playlist.
    confidences = (settings.als_confidence * (counts[terms] / 10) ** -0.25).astype(np.float32)
    matrix.data = compute_confidence(matrix.data, confidences[matrix.indices])
    # Down-weight long playlists, so that a playlist's total weight is sublinear in its length.
    sizes = np.diff(matrix.indptr)
    matrix.data *= np.repeat(
        interactions.weights[rows] * ((sizes + 10) / 100).astype(np.float32) ** -0.3, sizes
    )

    regularization, vectors = settings.als_regularization, None
    if warm_start:
        vectors = (
            _reindex_vectors(warm_start.playlist_vectors, warm_start.rows, rows),
            _reindex_vectors(warm_start.term_vectors, warm_start.terms, terms),
        )
    elif len(rows) >= _MIN_PRETRAIN_PLAYLISTS:
        sample_size = int(_PRETRAIN_SHARE * len(rows))
        sample_vectors, term_vectors = _fit_als(
            matrix[:sample_size], factor_count, _PRETRAIN_SHARE * regularization, iterations
        )
        vectors = _reindex_vectors(sample_vectors, rows[:sample_size], rows), term_vectors
        iterations -= iterations // 2
    playlist_vectors, term_vectors = _fit_als(
        matrix, factor_count, regularization, iterations, vectors
    )
    seconds = time.perf_counter() - started
    return Factorisation(
        rows, playlist_vectors, kind_offsets, terms, term_vectors, confidences, seconds
    )


def _fit_als(
    matrix: csr_matrix,
    factor_count: int,
    regularization: float,
    iterations: int,
    warm_start: tuple[FloatArray, FloatArray] | None = None,
) -> tuple[FloatArray, FloatArray]:
    """Return the factors of the rows and of the columns of `matrix`."""
    # implicit runs a thread per core, so BLAS threads would oversubscribe them.
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(
            factor_count, regularization, iterations=iterations, random_state=0
        )
        if warm_start:
            model.user_factors, model.item_factors = warm_start
        model.fit(matrix, show_progress=False)
    return model.user_factors, model.item_factors


def _reindex_vectors(vectors: FloatArray, old_keys: IntArray, new_keys: IntArray) -> FloatArray:
    """Reorder `vectors` from `old_keys` to `new_keys`, with zeros for an unseen key."""
    reindexed = np.zeros((len(new_keys), vectors.shape[1]), np.float32)
    _, old_indices, new_indices = np.intersect1d(
        old_keys, new_keys, assume_unique=True, return_indices=True
    )
    reindexed[new_indices] = vectors[old_indices]
    return reindexed


def store_factors(
    connection: DuckDBPyConnection, model: Factorisation, settings: AlsSettings
) -> None:
    """Store the term vectors of `model`, quantized to int8 and sorted by IVF cell."""
    vectors = model.term_vectors
    factor_count = vectors.shape[1]
    gram = (vectors.T @ vectors).astype(float) + settings.als_regularization * np.eye(factor_count)
    store_arrays(connection, inverse_gram=np.linalg.inv(gram).astype(np.float32))

    cells = np.zeros(len(vectors), np.int32)
    kind_nos = np.searchsorted(model.kind_offsets, model.terms, "right") - 1
    for kind_no, kind in enumerate(TERM_KINDS):
        kind_rows = slice(*np.searchsorted(kind_nos, [kind_no, kind_no + 1]))
        cells[kind_rows], centroids = build_ivf_cells(vectors[kind_rows])
        starts = np.append(0, np.bincount(cells[kind_rows], minlength=len(centroids) + 1).cumsum())
        store_arrays(
            connection, **{f"{kind}_cell_centres": centroids, f"{kind}_cell_starts": starts}
        )

    order = np.lexsort((cells, kind_nos))
    scales = np.maximum(vectors.max(axis=1), -vectors.min(axis=1)).clip(1e-12) / _MAX_INT8
    quantized = vectors / scales[:, np.newaxis]
    quantized = np.rint(quantized, out=quantized).astype(np.int8)[order]
    columns = {
        "kind": pa.array(TERM_KINDS).take(kind_nos[order]),
        "number": (model.terms - model.kind_offsets[kind_nos])[order].astype(np.int32),
        "confidence": model.confidences[order],
        "length": get_norms(vectors)[order],
        "step": scales[order],
        "steps": pa.FixedSizeListArray.from_arrays(quantized.ravel(), factor_count),
    }
    with registered_table(connection, "fitted", pa.table(columns)):
        run_script(connection, "models/factors")
    recorded = {"factors": factor_count, "regularization": settings.als_regularization}
    record_model(connection, "factors", recorded, model.seconds)


def _select_terms(playlists_per_term: IntArray, max_terms: int) -> IntArray:
    """Return up to `max_terms` of the most frequent terms; singletons only in a small catalog."""
    min_support = 2 if np.count_nonzero(playlists_per_term > 1) > 5000 else 1
    most_frequent = np.argsort(-playlists_per_term, kind="stable")[:max_terms]
    return np.sort(most_frequent[playlists_per_term[most_frequent] >= min_support])
