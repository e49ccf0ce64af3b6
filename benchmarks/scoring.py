"""Ranking metrics, implemented independently of both systems."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from math import log2
from statistics import fmean

from benchmarks.data.dataset import Dataset, Query

SHORT_LIST_LENGTH, LONG_LIST_LENGTH = 10, 500
_GAINS = [1 / log2(rank + 1) for rank in range(1, LONG_LIST_LENGTH + 1)]
_CLICKS_WITHOUT_HIT = 51

# Artist and title.
Song = tuple[str, str]


def compute_ndcg(
    ranking: Sequence[Hashable], hidden: Collection[Hashable], depth: int = LONG_LIST_LENGTH
) -> float:
    """Return the NDCG at `depth` of `ranking`, in which the items in `hidden` are relevant."""
    dcg = sum(gain for gain, item in zip(_GAINS[:depth], ranking, strict=False) if item in hidden)
    return dcg / sum(_GAINS[: min(depth, len(hidden))])


def get_song_key(artist: str, title: str) -> Song:
    """Return a key of `artist` and `title` that is equal for `Africa` and `Africa - Live`."""
    return artist.casefold(), re.split(r" - | [(\[]", title)[0].casefold()


def score_rankings(dataset: Dataset, rankings: Iterable[Sequence[str]]) -> dict[str, float]:
    """Return the challenge's metrics for `rankings`, 500 URIs for each query of `dataset`."""
    scores = []
    for uris, hidden in zip(rankings, map(set, dataset.read_ground_truth()), strict=True):
        hits = [uri in hidden for uri in uris]
        clicks = hits.index(True) // 10 if any(hits) else _CLICKS_WITHOUT_HIT
        r_precision = sum(hits[: len(hidden)]) / len(hidden)
        scores.append(
            {"ndcg": compute_ndcg(uris, hidden), "r-precision": r_precision, "clicks": clicks}
        )
    return _average_by_task(dataset.read_queries(), scores)


def score_top_tens(dataset: Dataset, lists: Iterable[Sequence[Song]]) -> dict[str, float]:
    """Return the top-ten metrics of `lists`. Any recording of a hidden song is a hit, once."""
    names = dataset.read("names")
    ground_truth = ([names[uri] for uri in uris] for uris in dataset.read_ground_truth())
    return score_song_lists(dataset.read_queries(), ground_truth, lists)


def score_song_lists(
    queries: list[Query], ground_truth: Iterable[Sequence[Song]], lists: Iterable[Sequence[Song]]
) -> dict[str, float]:
    """Return the top-ten metrics of `lists`, given the songs in `ground_truth` for `queries`."""
    scores = []
    for ranking, hidden_songs in zip(lists, ground_truth, strict=True):
        hidden = {get_song_key(*song) for song in hidden_songs}
        songs = [get_song_key(*song) for song in ranking]
        deduplicated = [None if song in songs[:index] else song for index, song in enumerate(songs)]
        hits = len(hidden.intersection(songs))
        scores.append(
            {
                "top-ten-ndcg": compute_ndcg(deduplicated, hidden, SHORT_LIST_LENGTH),
                "top-ten-hits": hits,
            }
        )
    return _average_by_task(queries, scores)


def _average_by_task(queries: list[Query], scores: list[dict[str, float]]) -> dict[str, float]:
    """Average `scores` within each task of `queries`, and then across the tasks."""
    by_task = defaultdict(list)
    for query, score in zip(queries, scores, strict=True):
        positions = [track["pos"] for track in query["tracks"]]
        by_task["name" in query, len(positions), positions == list(range(len(positions)))].append(
            score
        )
    return {
        name: fmean(fmean(score[name] for score in task) for task in by_task.values())
        for name in scores[0]
    }
