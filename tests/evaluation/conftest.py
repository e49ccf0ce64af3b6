import csv
import random

import pytest

from playrec_db.loading import load
from playrec_db.storage.writer import write_catalog

FEATURES = ["danceability", "energy", "valence", "acousticness"]


@pytest.fixture(scope="session")
def two_genre_catalog(tmp_path_factory):
    """An untrained catalog of 100 playlists in two genres, with duplicates and singleton tracks."""
    directory = tmp_path_factory.mktemp("two_genres")
    rng = random.Random(0)
    with (directory / "playlists.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["playlist_id", "playlist_name", "artist_name", "track_name", *FEATURES])
        for number in range(100):
            genre = number % 2
            songs = rng.choices(range(400), range(400, 0, -1), k=rng.choice([12, 45, 160]))
            for song in [*songs, 1000 + number]:
                artist = f"Band {genre} {song // 5}"
                song_rng = random.Random(song)
                features = [round((genre + song_rng.random()) / 2, 3) for _ in FEATURES]
                writer.writerow(
                    [number, ["calm", "loud"][genre], artist, f"Song {song}", *features]
                )
    path = directory / "catalog.duckdb"
    load(path, [directory / "playlists.csv"])
    with write_catalog(path) as connection:
        connection.execute(
            "update playlists set num_albums = num_tracks, num_artists = num_tracks,"
            " num_edits = num_tracks, duration_ms = 1000 * num_tracks"
        )
    return path
