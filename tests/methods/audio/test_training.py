import shutil

import numpy as np
import pytest

from playrec_db import train
from playrec_db.methods.audio.forest import evaluate_forest
from playrec_db.methods.audio.kmeans import compute_elbow_curve, fit_kmeans

SIZES = "select model, count(*), sum(size) from sound_clusters group by model order by model"


def test_demo_has_every_audio_model(demo_catalog, fetch_rows):
    [(tracks, playlists)] = fetch_rows(
        demo_catalog, "select (select count(*) from tracks), (select count(*) from playlists)"
    )
    assert fetch_rows(demo_catalog, SIZES) == [
        ("playlists", 100, playlists),
        ("tracks", 8, tracks),
        ("types", 4, playlists),
    ]
    for model in ("tracks", "playlists"):
        curve = fetch_rows(
            demo_catalog, "select k, inertia from elbow_curve where model = ?", model
        )
        assert [k for k, _ in sorted(curve)] == [*range(1, 16)]
        assert dict(curve)[1] > dict(curve)[4] > dict(curve)[15]
    [test, train] = fetch_rows(
        demo_catalog, "select songs, accuracy, majority_accuracy from forest_accuracy order by part"
    )
    assert test[0] / (test[0] + train[0]) == pytest.approx(0.2, abs=0.05)
    assert train[1] > train[2] + 0.2
    assert test[1] > test[2] + 0.2


@pytest.mark.parametrize(
    ("model", "entries", "audio_macro", "stored"),
    [
        (
            "tracks",
            "select track_id as request_id, track_no from serving.tracks",
            "seed_audio",
            "select track_id, cluster from track_clusters",
        ),
        (
            "types",
            "select playlist_id as request_id, unnest(tracks) as track_no from serving.playlists",
            "mean_audio",
            "select playlist_id, playlist_type from playlist_clusters",
        ),
    ],
)
def test_sql_assigns_the_same_clusters_as_training(
    demo_catalog, fetch_rows, model, entries, audio_macro, stored
):
    assigned = fetch_rows(
        demo_catalog,
        f"""with seeds as (
            select *, track_no as position, map {{}}::map(varchar, double) as features
            from ({entries})
        ), levels as (from internal.{audio_macro}('seeds'))
        select request_id, min_by(cluster, distance)
        from internal.cluster_distances('levels', '{model}') group by request_id""",
    )
    assert dict(assigned) == dict(fetch_rows(demo_catalog, stored))


def test_clustering_is_deterministic(demo_catalog, tmp_path, fetch_rows):
    copy = shutil.copy(demo_catalog, tmp_path / "copy.duckdb")
    train(copy, {"practice_playlists": 2, "als_factors": 8, "als_iterations": 1})
    for table in ("track_clusters", "playlist_clusters", "serving.minmax_clusters"):
        sql = f"from {table} order by all"
        assert fetch_rows(copy, sql) == fetch_rows(demo_catalog, sql)


def test_single_song_catalog_trains(build_catalog, fetch_rows):
    catalog = build_catalog({"solo": ["A - Only"]}, {"A - Only": {"energy": 0.5}})
    assert fetch_rows(catalog, SIZES) == [("playlists", 1, 1), ("tracks", 1, 1), ("types", 1, 1)]
    assert fetch_rows(catalog, "select title from mood('energy', method := 'minmax')") == [
        ("Only",)
    ]


def test_kmeans_samples_points_by_weight():
    points = np.repeat(np.float32([[0], [1], [9]]), 100, axis=0)
    weights = np.repeat(np.float32([1, 1, 1e-9]), 100)
    clustering = fit_kmeans(points, k=5, max_points=50, weights=weights)
    assert clustering.centroids[clustering.assignments].ravel() == pytest.approx(
        [0] * 100 + [1] * 200, abs=1e-6
    )


def test_inertia_is_the_weighted_mean_squared_distance():
    curve = compute_elbow_curve(np.float32([[0], [4]]), 15, 100, np.float32([3, 1]))
    assert curve == pytest.approx({1: (3 * 1**2 + 3**2) / 4, 2: 0})


def test_forest_is_scored_on_the_test_split():
    songs = np.float32([[0]] * 30 + [[1]] * 10 + [[0], [1], [1], [1]])
    types = np.int32([0] * 30 + [1] * 10 + [0, 1, 1, 0])
    assert evaluate_forest(songs, types, np.arange(44) >= 40, tree_count=5, max_depth=2) == [
        ("train", 40, 1.0, 0.75),
        ("test", 4, 0.75, 0.5),
    ]
