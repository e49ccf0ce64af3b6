"""Models are read by these names, so a catalog that stores others must be retrained."""

import duckdb
import lightgbm

from playrec_db.storage.macros import MODEL_FORMAT

ARRAY_NAMES = """
    album_nos artist_cell_centres artist_cell_starts artist_counts artist_embeddings
    artist_hit_counts artist_nos artist_playlists artist_sizes artist_starts artist_tracks
    inverse_gram song_cell_centres song_cell_starts song_counts song_nos spotify_ids
    track_counts track_ids track_nos word_cell_centres word_cell_starts
"""
FEATURE_NAMES = """
    album_seeds album_seeds_ago als_artist als_artist_cosine als_artist_latest als_song
    als_song_cosine als_song_latest als_song_rank als_song_relative als_through_artist
    als_through_artist_relative artist_affinity artist_affinity_rank artist_affinity_relative
    artist_seed_depth artist_seed_share artist_seeds artist_seeds_ago artist_variety blend
    knn_artist_lift knn_artist_score knn_count knn_lift knn_score knn_score_rank knn_score_relative
    knn_through_artist popularity_of_artist popularity_of_seeds popularity_of_track
    popularity_over_seeds popularity_spread popularity_within_artist popularity_within_song
    artist_only_seed_share style_density style_mean style_nearest style_of_neighbours
"""


def test_stored_names_change_only_with_model_format(demo_catalog):
    with duckdb.connect(demo_catalog, read_only=True) as connection:
        arrays = {name for (name,) in connection.sql("select name from serving.arrays").fetchall()}
        [(trees,)] = connection.sql("select trees from ranker").fetchall()
    features = set(lightgbm.Booster(model_str=trees).feature_name())
    assert (MODEL_FORMAT, arrays, features) == (
        3,
        set(ARRAY_NAMES.split()),
        set(FEATURE_NAMES.split()),
    ), "When a name changes, raise MODEL_FORMAT in storage/macros.py, then update this test."
