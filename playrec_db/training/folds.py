"""Fits the index and the factors: per fold, with playlists held out, then on all playlists."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from duckdb import DuckDBPyConnection

from playrec_db.methods.als.train import Factorisation, factorise, store_factors
from playrec_db.methods.best.holdout import (
    HoldoutPlaylist,
    TrainingQuery,
    generate_training_queries,
    sample_holdout,
)
from playrec_db.methods.interactions import Interactions
from playrec_db.methods.item_knn.embeddings import store_artist_embeddings
from playrec_db.methods.item_knn.train import train_item_knn
from playrec_db.storage.index import Index, IntArray
from playrec_db.storage.sql import install, run_script
from playrec_db.training.index import build_postings, store_count_arrays
from playrec_db.training.settings import TrainSettings

# With fewer, a single fold would hold out so many that its models were worse than the final ones.
_MIN_SINGLE_FOLD_PLAYLISTS = 50_000
_FOLD_COUNT = 3
# Factors from fewer playlists would lack directions that later iterations cannot recover.
_MIN_WARM_START_PLAYLISTS = 2500


class Folds:
    """Cross-fitting, so that the ranker's training queries are out of sample."""

    def __init__(
        self, connection: DuckDBPyConnection, interactions: Interactions, settings: TrainSettings
    ) -> None:
        self._connection, self._interactions, self.settings = connection, interactions, settings
        self._last_model: Factorisation | None = None

    def generate_queries(self, on_progress: Callable[[str], object]) -> Iterator[TrainingQuery]:
        """Yield the ranker's training queries, each scored by models that exclude its playlist."""
        connection, interactions, settings = self._connection, self._interactions, self.settings
        # Sessions are excluded. Mixed with older playlists, they would teach the ranker that
        # recent tracks are negatives.
        playlist_rows = np.flatnonzero(~interactions.is_session)
        holdout = sample_holdout(
            connection, min(settings.practice_playlists, len(playlist_rows) // 2)
        )
        fold_count = 1 if len(playlist_rows) >= _MIN_SINGLE_FOLD_PLAYLISTS else _FOLD_COUNT

        # The first iterations exclude the whole holdout, so every fold can warm-start from them.
        on_progress("Factorising with some playlists held out")
        common_rows = _exclude_holdout(playlist_rows, holdout)
        is_warm_started = fold_count > 1 and len(common_rows) >= _MIN_WARM_START_PLAYLISTS
        common_iterations = settings.als_iterations // 2 if is_warm_started else 0
        warm_start = (
            factorise(interactions, common_rows, settings, common_iterations)
            if common_iterations
            else None
        )
        for fold_no in range(fold_count):
            fold_holdout = [
                playlist for playlist in holdout if playlist.owner_no % fold_count == fold_no
            ]
            rows = _exclude_holdout(playlist_rows, fold_holdout)
            self._last_model = factorise(
                interactions,
                rows,
                settings,
                settings.als_iterations - common_iterations,
                warm_start,
            )
            store_factors(connection, self._last_model, settings)
            self._build_index(rows)
            on_progress(
                "Scoring the held-out playlists"
                + (f" ({fold_no + 1} of {fold_count})" if fold_count > 1 else "")
            )
            install(connection, "macros/matching", "macros/scoring")
            yield from generate_training_queries(Index(connection), fold_holdout)
            run_script(connection, "queries/training/end_fold")

    def fit_final_models(self, on_progress: Callable[[str], object]) -> None:
        """Build the factors, the index and the neighbour tables from all playlists."""
        all_rows = np.arange(len(self._interactions.weights))
        on_progress("Factorising")
        store_factors(self._connection, self._factorise_final(all_rows), self.settings)
        self._last_model = None
        self._build_index(all_rows)
        on_progress("Finding each song's and artist's neighbours")
        train_item_knn(self._connection, self._interactions, self.settings.playlists_per_term)
        del self._interactions.term_counts

    def _factorise_final(self, rows: IntArray) -> Factorisation:
        interactions, settings, last_model = self._interactions, self.settings, self._last_model
        if (
            not last_model
            or len(last_model.rows) < _MIN_WARM_START_PLAYLISTS
            or interactions.is_session.any()
        ):
            return factorise(interactions, rows, settings, settings.als_iterations)
        if len(rows) >= _MIN_SINGLE_FOLD_PLAYLISTS:  # The holdout is negligible.
            return last_model
        return factorise(
            interactions, rows, settings, max(settings.als_iterations - 1, 1), last_model
        )

    def _build_index(self, rows: IntArray) -> None:
        build_postings(self._connection, self._interactions, rows, self.settings.playlists_per_term)
        store_count_arrays(self._connection, self._interactions, rows)
        store_artist_embeddings(self._connection, self._interactions, rows)


def _exclude_holdout(rows: IntArray, holdout: Sequence[HoldoutPlaylist]) -> IntArray:
    """Return `rows` without the playlists of the owners in `holdout`."""
    held_out = {number for playlist in holdout for number in playlist.owner_playlist_nos}
    return rows[~np.isin(rows, [*held_out])]
