"""`python -m benchmarks.ablation CATALOG`: a feature ablation of the ranker of `best`.

A third of the held-out playlists form the test set, which is scored with and without each feature
group. The catalog is not modified.
"""

from pathlib import Path
from statistics import fmean, stdev

import typer

from benchmarks.scoring import LONG_LIST_LENGTH, compute_ndcg
from playrec_db.blas import limit_blas_threads
from playrec_db.methods.base import Scores
from playrec_db.methods.best.holdout import TrainingQuery
from playrec_db.methods.best.score import Ranker
from playrec_db.methods.best.train import build_query_groups, fit_trees
from playrec_db.storage.writer import NothingToWrite, write_catalog
from playrec_db.training.folds import Folds
from playrec_db.training.pipeline import initialize_index
from playrec_db.training.settings import TrainSettings

# The name prefixes of each feature group. `blend` combines the first two groups.
FEATURE_GROUPS = {
    "ALS": ("als_", "blend"),
    "the neighbours' vote": ("knn_", "blend"),
    "the seeds' artists": ("artist_",),
    "popularity": ("popularity_",),
    "albums": ("album_",),
}
_SINGLE_FEATURES = {
    "The vote alone": "knn_score",
    "ALS alone": "als_song",
    "The fixed blend": "blend",
}


def run_ablation(catalog: Path) -> None:
    """Print the NDCG of the ranker on `catalog`, with and without each feature group."""
    print_ablation_table(build_held_out_queries(catalog), FEATURE_GROUPS)


@limit_blas_threads()
def build_held_out_queries(catalog: Path) -> list[TrainingQuery]:
    """Return the training queries of the held-out playlists of `catalog`."""
    settings = TrainSettings()
    with write_catalog(catalog) as connection:
        data = initialize_index(connection, settings)
        queries = list(Folds(connection, data, settings).generate_queries(lambda _: None))
        raise NothingToWrite
    return queries


def print_ablation_table(
    queries: list[TrainingQuery], feature_groups: dict[str, tuple[str, ...]]
) -> None:
    """Train on two thirds of `queries`, without each of `feature_groups` in turn; print NDCG."""
    test_queries = [query for query in queries if query.playlist_no % 3 == 0 and len(query.hidden)]
    groups = build_query_groups(query for query in queries if query.playlist_no % 3)
    if not fit_trees(groups, 1):
        raise SystemExit(
            f"{len(queries)} queries are too few to train the ranker: load more playlists."
        )

    def score_ranker(excluded_prefixes: tuple[str, ...] = ()) -> list[float]:
        names = [name for name in groups[0].features if not name.startswith(excluded_prefixes)]
        ranker = Ranker(fit_trees(groups, TrainSettings().ranker_trees, names))
        return [
            _score_ranking(query, ranker.rank(query.candidates, LONG_LIST_LENGTH))
            for query in test_queries
        ]

    full_scores = score_ranker()

    def print_row(name: str, scores: list[float]) -> None:
        deltas = [score - base for score, base in zip(scores, full_scores, strict=True)]
        margin = 1.96 * stdev(deltas) / len(deltas) ** 0.5
        typer.echo(f"| {name} | {fmean(scores):.4f} | {fmean(deltas):+.4f} ±{margin:.4f} |")

    typer.echo(f"| Order of the candidates, {len(test_queries):,} requests | NDCG | Change |")
    typer.echo(f"|---|---|---|\n| The trees | {fmean(full_scores):.4f} | |")
    for name, feature in _SINGLE_FEATURES.items():
        print_row(
            name,
            [_score_ranking(query, _rank_by_feature(query, feature)) for query in test_queries],
        )
    for name, prefixes in feature_groups.items():
        print_row(f"Trees without {name}", score_ranker(prefixes))


def _rank_by_feature(query: TrainingQuery, name: str) -> Scores:
    candidates = query.candidates
    return Scores.best_of(candidates.track_nos, candidates.features[name], LONG_LIST_LENGTH)


def _score_ranking(query: TrainingQuery, ranked: Scores) -> float:
    return compute_ndcg(ranked.track_nos.tolist(), set(query.hidden.tolist()))


if __name__ == "__main__":
    typer.run(run_ablation)
