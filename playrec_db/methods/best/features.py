"""The ranker's features. The first word of a feature's name is its family."""

from dataclasses import dataclass

import numpy as np

from playrec_db.methods.als.score import Factors
from playrec_db.methods.base import Scores
from playrec_db.methods.numeric import GroupedSum, normalize
from playrec_db.query.seeds import Query
from playrec_db.storage.index import FloatArray, Index, IntArray

Features = dict[str, FloatArray]

# The score that the nearest neighbour gives to each of its tracks.
_KNN_SCALE = 1e6
_RECENT_SEED_COUNT = 5
_MAX_STYLE_SEEDS, _STYLE_TRACK_COUNT = 100, 100
# A column whose maximum is below this is noise, and is not scaled up to 1.
_MIN_NORMALIZER = 0.02
_BLEND_WEIGHTS = {
    "knn_score": 0.35,
    "als_song": 0.5,
    "als_through_artist": 0.1,
    "artist_affinity": 0.35,
}
_RANKED_FEATURES = ("knn_score", "als_song", "artist_affinity")


@dataclass(frozen=True, slots=True)
class KnnScores:
    """One query's rows of the macro knn_scores."""

    track_nos: IntArray
    scores: FloatArray
    playlist_counts: IntArray


class _TrackStatistics:
    """The stored numbers and counts of `track_nos`."""

    def __init__(self, index: Index, track_nos: IntArray) -> None:
        self.song_nos = index.array("song_nos")[track_nos]
        self.artist_nos = index.array("artist_nos")[track_nos]
        self.album_nos = index.array("album_nos")[track_nos]
        self.counts = index.array("track_counts")[track_nos]
        self.song_counts = index.array("song_counts")[self.song_nos]


def compute_features(
    index: Index, query: Query, user_vector: FloatArray, knn: KnnScores, track_nos: IntArray
) -> Features:
    """Return each feature's column for `track_nos`, the candidates of `query`."""
    factors, tracks = Factors.load(index), _TrackStatistics(index, track_nos)
    seeds = _SeedStatistics(index, query)
    recent = normalize(factors.embed_seeds(query.given[-_RECENT_SEED_COUNT:])).sum(axis=0)
    directions = np.array([user_vector, normalize(user_vector), normalize(recent)]).T

    # An artist's features are computed once for all of their candidates.
    artist_nos, artist_rows = np.unique(tracks.artist_nos, return_inverse=True)
    artist_features = (
        _compute_artist_features(index, knn, artist_nos)
        | seeds.compare_artists(artist_nos)
        | _compute_style_features(index, query, knn, artist_nos)
        | _compute_als_features("artist", *factors.artists.project(artist_nos, directions))
    )
    features = (
        {name: column[artist_rows] for name, column in artist_features.items()}
        | _compute_knn_features(knn, track_nos, tracks)
        | seeds.compare_tracks(tracks)
        | _compute_als_features("song", *factors.songs.project(tracks.song_nos, directions))
    )
    share_of_artist = tracks.counts / (features["popularity_of_artist"] + 2)
    features |= {
        "knn_through_artist": features["knn_artist_score"] * share_of_artist,
        "als_through_artist": features["als_artist"] * share_of_artist,
        "artist_affinity": features["artist_seed_share"] * share_of_artist,
        "popularity_of_track": tracks.counts,
        "popularity_within_artist": share_of_artist,
        "popularity_within_song": tracks.counts / tracks.song_counts,
    }
    features |= _compute_relative_scores(features)
    return {name: column.astype(np.float32) for name, column in features.items()}


def _compute_artist_features(index: Index, knn: KnnScores, artist_nos: IntArray) -> Features:
    by_artist = GroupedSum(index.array("artist_nos")[knn.track_nos], knn.scores / _KNN_SCALE)
    [scores] = by_artist.look_up(artist_nos, by_artist.totals, default=0)
    counts = index.array("artist_counts")[artist_nos]
    return {
        "knn_artist_score": scores,
        "knn_artist_lift": scores / (counts + 5),
        "popularity_of_artist": counts,
        "popularity_spread": index.array("artist_sizes")[artist_nos],
    }


def _compute_style_features(
    index: Index, query: Query, knn: KnnScores, artist_nos: IntArray
) -> Features:
    """Compare the embeddings of `artist_nos` with those of the seeds and of the kNN tracks."""
    embeddings = index.array("artist_embeddings")
    artists = normalize(embeddings[artist_nos].astype(np.float32))
    seed_nos = [seed.artist_no for seed in query.given if seed.artist_no is not None]
    seeds = normalize(embeddings[seed_nos[-_MAX_STYLE_SEEDS:]].astype(np.float32))
    top = Scores.best_of(knn.track_nos, knn.scores, _STYLE_TRACK_COUNT).track_nos
    neighbours = embeddings[index.array("artist_nos")[top]].astype(np.float32)
    cosines = artists @ seeds.T if seed_nos else np.full((len(artists), 1), np.nan)
    return {
        "style_mean": cosines.mean(axis=1),
        "style_nearest": cosines.max(axis=1),
        "style_density": (cosines.clip(0) ** 8).mean(axis=1),
        "style_of_neighbours": artists @ normalize(neighbours.sum(axis=0)),
    }


def _compute_knn_features(
    knn: KnnScores, track_nos: IntArray, tracks: _TrackStatistics
) -> Features:
    by_track = GroupedSum(knn.track_nos, knn.scores / _KNN_SCALE)
    columns = by_track.totals, by_track.sum(knn.playlist_counts)
    scores, playlist_counts = by_track.look_up(track_nos, *columns, default=0)
    return {
        "knn_score": scores,
        "knn_count": playlist_counts,
        "knn_lift": scores / (tracks.counts + 3),
    }


def _compute_als_features(kind: str, products: FloatArray, norms: FloatArray) -> Features:
    dot_product, projection, recent_projection = products.T
    norms = np.maximum(norms, 1e-12)
    return {
        f"als_{kind}": dot_product,
        f"als_{kind}_cosine": projection / norms,
        f"als_{kind}_latest": recent_projection / norms,
    }


class _SeedStatistics:
    """Compares candidates with the artists and albums of the seeds of `query`."""

    def __init__(self, index: Index, query: Query) -> None:
        seeds = [seed for seed in query.given if seed.artist_no is not None]
        self._count = len(seeds) or np.nan
        self._distances_from_end = np.arange(len(seeds), 0, -1) - 1.0
        self._is_song = np.array([seed.track_no is not None for seed in seeds], bool)
        self._songs = _TrackStatistics(index, np.array([seed.track_no or 0 for seed in seeds], int))
        artist_nos = np.array([seed.artist_no for seed in seeds], int)
        self._artists = GroupedSum(artist_nos, np.ones(len(seeds)))
        self._top_track_counts = index.array("artist_hit_counts")[self._songs.artist_nos]

    def compare_artists(self, artist_nos: IntArray) -> Features:
        """Return the count, recency and obscurity of the seeds by each of `artist_nos`."""
        artists, is_song = self._artists, self._is_song
        song_counts = artists.sum(is_song.astype(float))
        # A playlist with an artist's obscure tracks tends to have more of them.
        log_ratios = is_song * np.log((self._songs.counts + 0.5) / (self._top_track_counts + 0.5))
        seed_counts, distances, mean_log_ratios = artists.look_up(
            artist_nos,
            artists.totals,
            artists.min(self._distances_from_end),
            artists.sum(log_ratios) / np.where(song_counts, song_counts, np.nan),
        )
        seed_counts = np.fmax(seed_counts, 0)
        return {
            "artist_seeds": seed_counts,
            "artist_seed_share": seed_counts / self._count,
            "artist_seeds_ago": distances,
            "artist_seed_depth": mean_log_ratios,
        }

    def compare_tracks(self, tracks: _TrackStatistics) -> Features:
        """Return the album and popularity features of `tracks`, relative to the seeds."""
        songs, is_song = self._songs, self._is_song
        albums = GroupedSum(songs.album_nos[is_song], np.ones(is_song.sum()))
        seed_counts, distances = albums.look_up(
            tracks.album_nos, albums.totals, albums.min(self._distances_from_end[is_song])
        )
        popularity = np.log1p(songs.song_counts[is_song]).sum() / (is_song.sum() or np.nan)
        ones = np.ones(len(seed_counts))
        return {
            "album_seeds": seed_counts,
            "album_seeds_ago": distances,
            "popularity_over_seeds": np.log1p(tracks.counts) - popularity,
            "popularity_of_seeds": popularity * ones,
            # Lets the ranker learn how far a playlist of unknown songs stays with its artists.
            "artist_only_seed_share": (~is_song).sum() / self._count * ones,
            "artist_variety": len(self._artists.keys) / self._count * ones,
        }


def _compute_relative_scores(features: Features) -> Features:
    """Return the main scores relative to the query's other candidates, and their linear blend."""
    relative = {}
    for name in _BLEND_WEIGHTS:
        values = np.where(np.isnan(features[name]), 0, features[name]).astype(np.float32)
        relative[f"{name}_relative"] = values / values.max(initial=_MIN_NORMALIZER)
        if name in _RANKED_FEATURES:
            relative[f"{name}_rank"] = _compute_ranks(values)
    blend = sum(weight * relative[f"{name}_relative"] for name, weight in _BLEND_WEIGHTS.items())
    return relative | {"blend": np.asarray(blend)}


def _compute_ranks(values: FloatArray) -> FloatArray:
    """Return the descending rank of `values`. Ties share a rank, so row order leaks nothing."""
    order = np.argsort(-values)
    negated, ranks = -values[order], np.empty_like(values)
    ranks[order] = negated.searchsorted(negated)
    return ranks
