"""The synthetic music of every mock file and API. All metadata derives from a song's number."""

from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

GENRES = (
    *("pop", "rock", "hip hop", "indie rock", "electronic", "k-pop", "heavy metal", "r&b"),
    *("jazz", "country", "house", "folk", "reggaeton", "punk", "classical", "soul", "techno"),
    *("ambient", "j-pop", "blues", "reggae", "disco", "death metal", "synth-pop", "funk", "trap"),
    *("shoegaze", "afrobeats", "emo", "salsa", "grunge", "gospel", "trance", "ska", "bossa nova"),
    *("drum and bass", "trip hop", "bluegrass", "opera", "dub"),
)
# The last era starts after the nowplaying dataset was collected.
ERA_YEARS = ((1965, 1989), (1990, 2014), (2016, 2026))
SONGS_PER_ARTIST = 64
_ARTISTS_PER_GENRE_AND_ERA = 4000
_RUN_LENGTH = 2.5


class Music:
    """Samples songs from a set of artists whose size is proportional to `scale`."""

    def __init__(self, scale: float) -> None:
        self.random = np.random.default_rng(0)
        self._ranks = max(4, _ARTISTS_PER_GENRE_AND_ERA * scale)
        self.connection = duckdb.connect()
        self.connection.execute("set enable_progress_bar = false")

    def sample_genres(self, count: int) -> np.ndarray:
        """Sample `count` genre indexes, skewed towards the first."""
        return (len(GENRES) * self.random.random(count) ** 2).astype(np.int64)

    def sample_songs(self, genres: np.ndarray, eras: int) -> np.ndarray:
        """Sample a song for each of `genres` from the first `eras` eras, in runs by artist."""
        count, uniform = len(genres), self.random.random
        genres = np.where(uniform(count) < 0.7, genres, self.sample_genres(count))
        ranks = (self._ranks ** (uniform(count) ** 1.3)).astype(np.int64) - 1
        artists = (ranks * len(ERA_YEARS) + self.random.integers(eras, size=count)) * len(GENRES)
        starts_run = uniform(count) < 1 / _RUN_LENGTH
        artists = (artists + genres)[np.maximum.accumulate(np.arange(count) * starts_run)]
        track_indexes = (SONGS_PER_ARTIST ** (uniform(count) ** 1.8)).astype(np.int64) - 1
        return artists * SONGS_PER_ARTIST + track_indexes

    def sample_lengths(
        self, total: int, median: float, spread: float, max_length: int
    ) -> np.ndarray:
        """Sample log-normal lengths of at most `max_length` that sum to `total`."""
        lengths = self.random.lognormal(np.log(median), spread, total // int(median) + 50)
        ends = np.cumsum(lengths.astype(np.int64).clip(1, max_length))
        return np.diff([0, *ends[ends < total], total])

    def run_query(self, name: str, **columns: np.ndarray) -> duckdb.DuckDBPyRelation:
        """Run the SQL file `name` on `columns`, as the table `sampled`, and their `songs`."""
        self.connection.register("sampled", pa.table(columns))
        self.connection.execute(_read_sql("songs"), {"per_artist": SONGS_PER_ARTIST})
        return self.connection.sql(_read_sql(name))


def get_genre(song: int) -> str:
    """Return the genre of `song`."""
    return GENRES[song // SONGS_PER_ARTIST % len(GENRES)]


def get_year(song: int) -> int:
    """Return the release year of `song`."""
    first, last = ERA_YEARS[song // SONGS_PER_ARTIST // len(GENRES) % len(ERA_YEARS)]
    return first + song // 12 * 7 % (last - first + 1)


def parse_song_number(identifier: str) -> int:
    """Return the song number that ends `identifier`, an MBID or a Spotify id."""
    return int(identifier[-8:], 16)


def get_spotify_id(song: int) -> str:
    """Return the Spotify id of `song`."""
    return f"0standin{song:014x}"


def get_features(song: int) -> dict[str, float]:
    """Return the audio features of `song`, determined mostly by its genre and partly by artist."""
    artist = song // SONGS_PER_ARTIST
    genre, by_artist, by_song = (
        np.random.default_rng([kind, number]).random(9)
        for kind, number in enumerate([artist % len(GENRES), artist, song])
    )
    *levels, loudness, tempo = (0.6 * genre + 0.2 * by_artist + 0.2 * by_song).round(3).tolist()
    names = "acousticness danceability energy instrumentalness liveness speechiness valence"
    return dict(zip(names.split(), levels, strict=True)) | {
        "loudness": round(-20 * loudness, 2),
        "tempo": round(60 + 120 * tempo, 2),
        "key": song % 12,
        "mode": song % 2,
    }


def _read_sql(name: str) -> str:
    return Path(__file__).with_name(f"{name}.sql").read_text(encoding="utf-8")
