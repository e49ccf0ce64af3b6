"""The default method is more accurate than the two methods that supply its candidates."""

import csv
import random

import playrec_db


def write_playlists(path):
    """Write 800 playlists. Each takes part of an album from five artists of one genre."""
    rng = random.Random(0)
    artist_weights = [1 / rank for rank in range(3, 63)]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["playlist_id", "artist_name", "album_name", "track_name"])
        for playlist_id in range(800):
            genre = rng.randrange(5)
            for artist_no in rng.choices(range(60), artist_weights, k=5):
                artist = f"Band {genre}x{artist_no}"
                album = f"Album {genre}x{artist_no}x{rng.choice([0, 0, 1, 2])}"
                for track_no in sorted({int(rng.triangular(0, 10, 0)) for _ in range(8)}):
                    writer.writerow([playlist_id, artist, album, f"Song {track_no} of {album}"])


def test_best_beats_als_and_knn_on_held_out_playlists(tmp_path):
    catalog = tmp_path / "catalog.duckdb"
    write_playlists(tmp_path / "playlists.csv")
    playrec_db.load(catalog, tmp_path / "playlists.csv")
    run = playrec_db.evaluate(catalog, ["best", "als", "knn"], protocol="song-seed", playlists=60)
    best = run["best"]["accuracy"]
    for baseline in ("als", "knn"):
        assert best.value - best.margin > run[baseline]["accuracy"].value, run
