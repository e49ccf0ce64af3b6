"""Scores every song of a library, through its artist or its tags where the catalog lacks it."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from playrec_db.methods.als.score import Factors
from playrec_db.methods.base import Scores
from playrec_db.methods.numeric import normalize
from playrec_db.query.library import MatchedLibrary
from playrec_db.query.match import match_artists
from playrec_db.query.seeds import Query
from playrec_db.query.text.genres import build_key, find_genre
from playrec_db.storage.index import FloatArray, Index, IntArray

# The first seven were fitted by logistic regression. The last three were set without data.
WEIGHTS = {
    "style": 0.8,
    "style_cubed": 0.7,
    "als_cosine": 2.15,
    "same_artist": 1.4,
    "song_popularity": 0.1,
    "artist_popularity": -0.1,
    "both_artists_unknown": 0.5,
    "tags": 0.8,
    "same_album": 0.3,
    "year_gap": -0.5,
}
# A style that is inferred from tags is less certain than an artist's own.
_INFERRED_STYLE_NORM = 0.75
# The song factors are read only for this many of the best songs by the other features.
_SHORTLIST_SIZE = 2000
_MAX_YEAR_GAP, _UNKNOWN_YEAR_GAP = 25, 10
_THEME_ARTIST_COUNT = 20


class LibraryScorer:
    """The arrays of `library`, by row, and of its artists, by a number of its own."""

    def __init__(self, index: Index, library: MatchedLibrary) -> None:
        self._factors, seeds, songs = Factors.load(index), library.seeds, library.songs
        self._embeddings = index.array("artist_embeddings")
        self.song_nos = np.array([-1 if one.song_no is None else one.song_no for one in seeds], int)
        self.artist_nos = np.array(
            [-1 if one.artist_no is None else one.artist_no for one in seeds], int
        )
        self.artists = _number_keys(
            "".join(track.artists[:1]).casefold() or -1 - row if artist_no < 0 else artist_no
            for row, (track, artist_no) in enumerate(
                zip(library.tracks, self.artist_nos.tolist(), strict=True)
            )
        )
        self._albums = _number_keys(song.album_item_id or row for row, song in enumerate(songs))
        self._years = np.array([song.year or np.nan for song in songs], np.float32)
        tags = [[*filter(None, map(build_key, song.genres))] for song in songs]
        self._tags, tag_names = _build_tag_matrix(tags)
        counts = index.array("song_counts")[self.song_nos] * (self.song_nos >= 0)
        self._song_popularity = np.log1p(counts)
        playlist_counts = index.array("artist_playlists")[self.artist_nos] * (self.artist_nos >= 0)
        self._artist_popularity = np.log1p(playlist_counts)
        self.styles = self._build_styles(index, tag_names)

    @classmethod
    def load(cls, index: Index, library: MatchedLibrary) -> Self:
        """Return the scorer of `library`, which is built on first use."""
        if cls not in library.derived:
            library.derived[cls] = cls(index, library)
        scorer: Self = library.derived[cls]
        return scorer

    def score(
        self, query: Query, seed_rows: Sequence[int], is_eligible: NDArray[np.bool], depth: int
    ) -> Scores:
        """Return the top `depth` rows where `is_eligible`, for `query` and its `seed_rows`."""
        user_vector, rows = normalize(self._factors.fold_in(query)), np.flatnonzero(is_eligible)
        features = self.compute_features(query, user_vector, [*seed_rows])
        totals = np.sum([WEIGHTS[name] * column for name, column in features.items()], 0)[rows]
        shortlist = Scores.best_of(np.arange(len(rows)), totals, _SHORTLIST_SIZE).track_nos
        cosines = self.compute_als_cosines(user_vector, rows[shortlist])
        totals[shortlist] += WEIGHTS["als_cosine"] * cosines
        return Scores.best_of(rows, np.exp(totals), depth)

    def compute_features(
        self, query: Query, user_vector: FloatArray, seed_rows: list[int]
    ) -> dict[str, FloatArray]:
        """Return a column for each of `WEIGHTS` that needs no song factors."""
        artist_nos = [
            seed.artist_no for seed in query.seeds if seed.weight and seed.artist_no is not None
        ]
        is_seed_artist = np.isin(self.artist_nos, artist_nos) | np.isin(
            self.artists, self.artists[seed_rows]
        )
        if not (artist_nos or seed_rows):
            artist_nos = self._factors.artists.search(
                user_vector, _THEME_ARTIST_COUNT
            ).track_nos.tolist()
        unknown_rows = [
            row for row in seed_rows if not self._embeddings[self.artist_nos[row]].any()
        ]
        style = normalize(self._embeddings[artist_nos].astype(np.float32)).sum(axis=0)
        style += self.styles[self.artists[unknown_rows]].sum(axis=0)
        cosines = self.styles @ normalize(style)
        features = {
            "style": cosines[self.artists],
            "style_cubed": (cosines.clip(0) ** 3)[self.artists],
            "artist_popularity": self._artist_popularity,
            "same_artist": is_seed_artist,
            "song_popularity": self._song_popularity,
        }
        if seed_rows:
            year_gaps = np.abs(
                self._years - np.sort(self._years[seed_rows])[(len(seed_rows) - 1) // 2]
            )
            features |= {
                "both_artists_unknown": (self.artist_nos < 0)
                * np.mean(self.artist_nos[seed_rows] < 0),
                "tags": self._tags @ normalize(self._tags[seed_rows].sum(axis=0)),
                "same_album": np.isin(self._albums, self._albums[seed_rows]),
                "year_gap": np.nan_to_num(year_gaps, nan=_UNKNOWN_YEAR_GAP).clip(max=_MAX_YEAR_GAP)
                / _MAX_YEAR_GAP,
            }
        return features

    def compute_als_cosines(self, user_vector: FloatArray, rows: IntArray) -> FloatArray:
        """Return the cosine, at least 0, of `user_vector` with each of `rows` and its artist."""
        vectors = self._factors.songs.get_vectors(self.song_nos[rows])
        vectors += self._factors.artists.get_vectors(self.artist_nos[rows])
        cosines: FloatArray = (normalize(vectors) @ user_vector).clip(0)
        return cosines

    def _build_styles(self, index: Index, tag_names: Sequence[str]) -> FloatArray:
        """Return each artist's embedding or, lacking one, the mean of their albums and tags."""
        row_count = len(self.artists)
        by_artist, by_album = (
            csr_array(
                (np.ones(row_count, np.float32), (numbers, np.arange(row_count))),
                (row_count, row_count),
            )[: numbers.max(initial=-1) + 1]
            for numbers in (self.artists, self._albums)
        )
        _, first_rows = np.unique(self.artists, return_index=True)
        styles = normalize(self._embeddings[self.artist_nos[first_rows]].astype(np.float32))
        artist_tags = (by_artist @ self._tags).astype(bool).astype(np.float32)
        tag_styles = artist_tags.T @ styles + self._embed_genres(index, tag_names)
        album_mates = (by_artist @ by_album.T) @ ((by_album @ by_artist.T) @ styles)
        inferred = normalize(artist_tags @ normalize(tag_styles)) + normalize(album_mates)
        has_style = styles.any(axis=1, keepdims=True)
        return np.where(has_style, styles, _INFERRED_STYLE_NORM * normalize(inferred))

    def _embed_genres(self, index: Index, tag_names: Sequence[str]) -> FloatArray:
        """Return the sum of the typical artists' embeddings, for each of `tag_names`."""
        name_lists = [genre.artists if (genre := find_genre(tag)) else () for tag in tag_names]
        matches = match_artists(index, [*{name for names in name_lists for name in names}])
        sums = np.zeros((len(tag_names), self._embeddings.shape[1]), np.float32)
        for row, names in enumerate(name_lists):
            artist_nos = [min(matches[name]) for name in names if name in matches]
            sums[row] = normalize(self._embeddings[artist_nos].astype(np.float32)).sum(axis=0)
        return sums


def _number_keys(keys: Iterable[Hashable]) -> IntArray:
    """Return a number for each of `keys`, in order of first occurrence."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def _build_tag_matrix(tag_lists: Sequence[Sequence[str]]) -> tuple[csr_array, list[str]]:
    """Return a unit row for each of `tag_lists`, and the tag of each column."""
    tags = [tag for tag_list in tag_lists for tag in tag_list]
    sizes = np.array([*map(len, tag_lists)], int)
    names = [*dict.fromkeys(tags)]
    values = np.repeat(sizes, sizes).astype(np.float32) ** -0.5
    matrix = csr_array(
        (values, _number_keys(tags), np.append(0, sizes.cumsum())), (len(sizes), len(names))
    )
    return matrix, names
