"""The SQL metrics against arithmetic and scikit-learn."""

from math import log2, sqrt
from statistics import mean, stdev

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score, recall_score

from playrec_db.storage.sql import install, read_sql

TRACKS = 700


@pytest.fixture(scope="module")
def connection():
    """Tracks 0-9 are by artist 0, 10-19 by artist 1, and so on. Track n is in n playlists."""
    with duckdb.connect() as connection:
        connection.execute(f"""
            create table track_stats as
            select range track_id, range // 10 artist_id, range playlist_count,
                range item_id
            from range({TRACKS});
            create table requests as
            select 1 request_id, 'a' task, 1 playlist_id, [1] seed_ids, [1] hidden_ids,
                1 list_length
        """)
        install(connection, "macros/evaluation")
        for name in ("lists", "list_metrics"):
            connection.execute(read_sql(f"models/evaluation/metrics/{name}"))
        yield connection


def compute_metrics(connection, ranked, hidden, length=None, filled=0, pool=None):
    connection.execute(
        "update requests set hidden_ids = ?, list_length = ?", [hidden, length or len(ranked)]
    )
    connection.execute(
        "truncate lists; insert into lists values (1, ?, ?, ?, 0)", [ranked, filled, pool]
    )
    [row] = connection.sql("from list_metrics").to_arrow_table().to_pylist()
    return row


def test_all_metrics_match_hand_computed_values(connection):
    # Hits at ranks 2, 3 and 6. Among the first four, artists 1, 2 and 4 are hidden ones too.
    actual = compute_metrics(
        connection, [11, 20, 40, 21, 50, 12], [0, 12, 20, 40], filled=2, pool=[12, 20, 99]
    )
    own_ndcg = (1 + 1 / log2(3) + 1 / log2(6)) / (1 + 1 + 1 / log2(3))
    assert actual == pytest.approx(
        {
            "request_id": 1,
            "r_precision": 2 / 4,
            "r_precision_artist": (2 + 3 * 0.25) / 4,
            "ndcg": sum(1 / log2(r + 1) for r in (2, 3, 6))
            / sum(1 / log2(r + 1) for r in (1, 2, 3, 4)),
            "clicks": 0,
            "hits": 3,
            "hit_rate": 1,
            "recall": 3 / 4,
            "own_ndcg": own_ndcg,
            "overall": (3 / 4 + own_ndcg) / 2,
            "possible_accuracy": 2 / 4,
            "pool_size": 3,
            "reachable": 3 / 4,
            "popularity": mean([11, 20, 40, 21, 50, 12]),
            "artists": 4,
            "filled": 2 / 6,
        },
        abs=1e-12,
    )


@pytest.mark.parametrize(
    ("rank", "clicks"), [(1, 0), (10, 0), (11, 1), (500, 49), (501, 51), (650, 51)]
)
def test_clicks_count_pages_of_ten_up_to_500(connection, rank, clicks):
    assert compute_metrics(connection, list(range(1, 601)), [rank])["clicks"] == clicks


@pytest.mark.parametrize("ranked", [[], [31, 32]])
def test_a_list_without_hits_scores_zero_not_null(connection, ranked):
    actual = compute_metrics(connection, ranked, [1, 2], length=5)
    zeros = ["r_precision", "r_precision_artist", "ndcg", "recall", "own_ndcg", "overall", "filled"]
    assert [actual[name] for name in zeros] == [0] * len(zeros)
    assert (actual["clicks"], actual["possible_accuracy"]) == (51, None)


def test_short_list_is_normalized_by_the_requested_length(connection):
    assert compute_metrics(connection, [1], [1, 2, 3], length=2)["ndcg"] == pytest.approx(
        1 / (1 + 1 / log2(3))
    )


track_lists = st.lists(st.integers(0, 39), min_size=1, max_size=30, unique=True)


@settings(max_examples=30)
@given(ranked=track_lists, hidden=track_lists)
def test_metrics_agree_with_scikit_learn(connection, ranked, hidden):
    actual = compute_metrics(connection, ranked, hidden)
    truth = [track in hidden for track in range(40)]
    scores = [len(ranked) - ranked.index(track) if track in ranked else 0 for track in range(40)]
    assert actual["ndcg"] == pytest.approx(ndcg_score([truth], [scores], k=len(ranked)), abs=1e-12)
    for metric, prefix in [("recall", ranked), ("r_precision", ranked[: len(hidden)])]:
        expected = recall_score(truth, [track in prefix for track in range(40)])
        assert actual[metric] == pytest.approx(expected, abs=1e-12)


def compute_estimates(connection, rows):
    connection.execute(
        "create or replace table given (task varchar, playlist_id integer, hits double)"
    )
    connection.executemany("insert into given values (?, ?, ?)", rows)
    actual = connection.execute(
        "select task, value, margin from internal.confidence_intervals(given)"
    ).fetchall()
    return {task: (value, margin) for task, value, margin in actual}


def test_tasks_are_weighted_equally(connection):
    actual = compute_estimates(
        connection, [("a", 1, 0.1), ("a", 2, 0.2), ("a", 3, 0.6), ("b", 4, 0.9)]
    )
    assert actual["a"] == pytest.approx((0.3, 1.96 * stdev([0.1, 0.2, 0.6]) / sqrt(3)))
    assert actual["b"] == (0.9, None)
    assert actual[None][0] == pytest.approx((0.3 + 0.9) / 2)


def test_repeated_playlists_do_not_narrow_the_interval(connection):
    scores = list(enumerate([0.1, 0.2, 0.6]))
    actual = compute_estimates(connection, [(task, *score) for task in "ab" for score in scores])
    assert actual[None] == pytest.approx(actual["a"])
