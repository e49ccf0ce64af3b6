"""The synthetic music of generated playlists: genres, artists, tracks, names and features.

It is the same at every dataset size, just as a sample of the MPD shares its tracks with the full
set.
"""

import string
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.special import expit

IntArray = NDArray[np.int64]
FloatArray = NDArray[np.float64]

ARTIST_COUNT = 340_000
TITLE_COUNT = 17_381
# Weight by popularity rank, interpolated on log-log scales. Fitted so that a million
# playlists have the MPD's head and tail.
_POPULARITY = {
    1: 86_000,
    20: 44_000,
    100: 26_500,
    1_000: 8_600,
    10_000: 1_050,
    70_000: 70,
    200_000: 15,
    600_000: 2.9,
    1_500_000: 0.68,
    5_000_000: 0.13,
}
# Within a genre, tracks are ordered along three axes. A scene is an interval on one axis, so
# a track is in many overlapping scenes.
STYLE, ERA, MOOD = AXES = range(3)
_SYLLABLES = [
    f"{start}{vowel}{end}"
    for start, vowel, end in product("bdfghklmnprstvw", "aeiou", ["", "", "n", "r", "s"])
]
_WORD_COUNT = 60_000
_BASE62 = np.frombuffer((string.digits + string.ascii_letters).encode(), np.uint8)
# The mean and standard deviation of each 0-to-1 feature, on the logit scale.
_LOGIT_DISTRIBUTIONS = {
    "danceability": (0.3, 0.7),
    "energy": (0.6, 1.1),
    "valence": (-0.1, 1.1),
    "acousticness": (-1.5, 2.3),
    "instrumentalness": (-6, 4),
    "speechiness": (-2.7, 0.9),
    "liveness": (-1.7, 0.8),
}


@dataclass(frozen=True)
class Music:
    """Arrays indexed by track. The tracks of an album, and of an artist, are contiguous."""

    genre: IntArray
    artist: IntArray
    album: IntArray
    weight: FloatArray
    # Each track's coordinate on each axis, from 0 to 1.
    traits: FloatArray


def generate_music() -> Music:
    """Return the deterministic set of all tracks."""
    rng = np.random.default_rng(0)
    rank = np.arange(ARTIST_COUNT)
    # Popular artists are concentrated in a few genres, and have more and longer albums.
    genre = (rng.random(ARTIST_COUNT) * (6 + 0.2 * rank**0.5)).astype(np.int64)
    albums = 1 + rng.poisson(220 / (rank + 3000) ** 0.4 * rng.exponential(size=ARTIST_COUNT))
    artist_of_album = np.repeat(rank, albums)
    max_length = 7 + 90 / (artist_of_album + 1500) ** 0.33
    tracks = 1 + (max_length * rng.random(len(artist_of_album)) ** 1.3).astype(np.int64)
    album = np.repeat(np.arange(len(tracks)), tracks)
    artist = artist_of_album[album]

    album_appeal = rng.normal(0, 1.1, len(tracks))
    appeal = -1.1 * np.log(artist + 150) + album_appeal[album] + rng.normal(0, 1.2, len(album))
    ranks, weights = np.log(list(_POPULARITY.items())).T
    weight = np.empty(len(album))
    weight[np.argsort(-appeal)] = np.exp(
        np.interp(np.log(np.arange(len(album)) + 1), ranks, weights)
    )

    style, era, mood = rng.random((len(AXES), ARTIST_COUNT))
    traits = [
        style[artist],
        0.7 * era[artist] + 0.3 * rng.random(len(tracks))[album],
        0.4 * mood[artist] + 0.6 * rng.random(len(album)),
    ]
    return Music(genre[artist], artist, album, weight, np.array(traits))


class TrackFields(NamedTuple):
    """The fields of a track in an MPD slice."""

    artist_name: str
    track_uri: str
    artist_uri: str
    track_name: str
    album_uri: str
    duration_ms: int
    album_name: str


class Names:
    """Synthetic names and ids for `music`, with realistic lengths, repetition and noise."""

    def __init__(self, music: Music) -> None:
        self._music = music
        self._rng = np.random.default_rng(0)
        self._words = [self._sample_word(rank) for rank in range(_WORD_COUNT)]
        tracks, albums, artists = len(music.album), music.album[-1] + 1, music.artist[-1] + 1
        self._track_ids, self._album_ids = self._sample_ids(tracks), self._sample_ids(albums)
        self._artist_ids = self._sample_ids(artists)
        self._track_words, self._album_words = (
            self._sample_phrases(tracks),
            self._sample_phrases(albums),
        )
        self._artist_words = self._rng.integers(_WORD_COUNT, size=(artists, 2))
        self.durations = self._rng.lognormal(12.32, 0.25, tracks).astype(np.int64)

    def get_track_fields(self, track: int) -> TrackFields:
        """Return the MPD fields of the track with index `track`."""
        album, artist = self._music.album[track], self._music.artist[track]
        return TrackFields(
            artist_name=self._format_artist(artist),
            track_uri=self.get_uri(track),
            artist_uri=f"spotify:artist:{self._artist_ids[artist].decode()}",
            track_name=self._format_track_title(track),
            album_uri=f"spotify:album:{self._album_ids[album].decode()}",
            duration_ms=int(self.durations[track]),
            album_name=self._join_words(self._album_words[album]),
        )

    def get_uri(self, track: int) -> str:
        """Return the Spotify URI of the track with index `track`."""
        return f"spotify:track:{self._track_ids[track].decode()}"

    def format_playlist_title(self, title: int, spelling: int) -> str:
        """Return `title` in the variant `spelling`. Adjacent titles often share a word."""
        unique, shared = (
            self._words[_WORD_COUNT - 1 - title],
            self._words[_WORD_COUNT - TITLE_COUNT - title // 12],
        )
        words = f"{shared} {unique}" if title % 2 else unique
        return [words, words.lower(), words, words.lower(), words.upper(), f"{words}!"][
            spelling % 6
        ]

    def _format_artist(self, artist: int) -> str:
        return self._join_words(self._artist_words[artist])

    def _format_track_title(self, track: int) -> str:
        if track % 25 == 24:  # A second id for a song, nearly always by the same artist.
            return f"{self._format_track_title(track - 2)} - Remastered"
        title = self._join_words(self._track_words[track])
        return f"{title} (feat. {self._format_artist(track % 5000)})" if track % 25 == 7 else title

    def _join_words(self, words: np.ndarray) -> str:
        return " ".join(self._words[word] for word in words.tolist() if word >= 0)

    def _sample_phrases(self, count: int) -> np.ndarray:
        """Sample `count` rows of one to four log-uniform word indexes, padded with -1."""
        words = (_WORD_COUNT ** self._rng.random((count, 4))).astype(np.int32) - 1
        return np.where(np.arange(4) <= self._rng.integers(4, size=(count, 1)), words, -1)

    def _sample_word(self, rank: int) -> str:
        """Sample the word with frequency rank `rank`. Frequent words are shorter."""
        syllables = self._rng.integers(len(_SYLLABLES), size=1 + (rank > 20) + (rank > 3000))
        word = "".join(_SYLLABLES[syllable] for syllable in syllables).capitalize()
        return word.replace("e", "é") if rank % 40 == 39 else word

    def _sample_ids(self, count: int) -> np.ndarray:
        digits = self._rng.integers(62, size=(count, 22), dtype=np.uint8)
        digits[:, 0] %= 8  # An id encodes 128 bits.
        return _BASE62[digits].view("S22").ravel()


def build_features_table(music: Music, names: Names, tracks: IntArray) -> pa.Table:
    """Return audio features for `tracks`, correlated with their genres and traits in `music`."""
    rng = np.random.default_rng(0)
    count = len(tracks)

    def sample_deviation() -> FloatArray:
        by_genre = rng.normal(0, 0.6, music.genre.max() + 1)[music.genre[tracks]]
        by_scene: FloatArray = rng.normal(0, 1.3, len(music.traits)) @ (
            music.traits[:, tracks] - 0.5
        )
        return rng.normal(by_genre + by_scene, 0.5, count)

    unit_features = {
        name: expit(centre + spread * sample_deviation()).round(4)
        for name, (centre, spread) in _LOGIT_DISTRIBUTIONS.items()
    }
    return pa.table(
        {
            "id": [names.get_uri(track).rpartition(":")[2] for track in tracks.tolist()],
            **unit_features,
            "loudness": (-2 - 20 * (1 - unit_features["energy"]) ** 1.5 - rng.random(count)).round(
                3
            ),
            "tempo": (120 + 28 * sample_deviation()).clip(50, 220).round(3),
            "key": rng.integers(12, size=count),
            "mode": rng.binomial(1, 0.65, count),
            "time_signature": rng.choice([3, 4, 5], count, p=[0.08, 0.9, 0.02]),
        }
    )
