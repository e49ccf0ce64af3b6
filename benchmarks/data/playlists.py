"""Samples batches of playlists from a model of listeners' tastes."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from benchmarks.data.music import AXES, TITLE_COUNT, FloatArray, IntArray, Music

MIN_LENGTH, MAX_LENGTH = 5, 250
# The shares of a playlist's tracks from its main scene, a second scene and any genre.
_SCENE_SHARES = (0.68, 0.24, 0.08)
_GENERIC_TITLE_SHARE = 0.35


@dataclass(frozen=True)
class SampledPlaylist:
    """A sampled playlist: the indexes of its title and its tracks."""

    title: int
    tracks: IntArray


class GroupedSampler:
    """Weighted inverse-CDF sampling of items within groups."""

    def __init__(self, weight: FloatArray, group: IntArray, order: IntArray | None = None) -> None:
        self._order = np.arange(len(weight)) if order is None else order
        self._ends = np.cumsum(weight[self._order])
        self._widths = np.bincount(group, weight)
        self._starts = np.cumsum(self._widths) - self._widths

    def select_items(self, group: IntArray, quantile: FloatArray) -> IntArray:
        """Return the item at each `quantile`, from 0 to 1, of the corresponding `group`."""
        indexes = np.searchsorted(self._ends, self._starts[group] + quantile * self._widths[group])
        return np.asarray(self._order.take(indexes, mode="clip"))


class PlaylistSampler:
    """Samples playlists from `music`."""

    def __init__(self, music: Music) -> None:
        self._music = music
        self._axis_samplers = [
            GroupedSampler(
                music.weight, music.genre, np.argsort(music.genre + trait, kind="stable")
            )
            for trait in music.traits
        ]
        self._by_artist = GroupedSampler(music.weight, music.artist)
        self._album_sizes = np.bincount(music.album)
        self._album_starts = np.cumsum(self._album_sizes) - self._album_sizes
        self._genre_shares = np.bincount(music.genre, music.weight) / music.weight.sum()
        title_weights = 1 / (np.random.default_rng(0).permutation(TITLE_COUNT) + 8) ** 0.93
        self._title_ends = np.cumsum(title_weights) / title_weights.sum()

    def sample_playlists(self, lengths: IntArray, rng: Generator) -> list[SampledPlaylist]:
        """Sample a playlist for each of `lengths`, using `rng`."""
        count = len(lengths)
        # A scene is a genre, an axis, a centre and a width. There is a column per share.
        genre = rng.choice(len(self._genre_shares), (count, 3), p=self._genre_shares)
        genre[:, 1] = np.where(rng.random(count) < 0.6, genre[:, 0], genre[:, 1])
        axis = rng.integers(len(AXES), size=(count, 3))
        centre = rng.random((count, 3))
        width = rng.lognormal(-2.8, 0.6, (count, 3))

        sample_counts = 2 * lengths + 20  # Oversample, since most duplicates are dropped.
        playlist_index = np.repeat(np.arange(count), sample_counts)
        share = rng.choice(3, len(playlist_index), p=_SCENE_SHARES)
        scene = playlist_index, share
        random_genres = rng.choice(
            len(self._genre_shares), len(playlist_index), p=self._genre_shares
        )
        genres = np.where(share == 2, random_genres, genre[scene])
        quantiles = rng.laplace(centre[scene], width[scene]) % 1
        tracks = np.empty(len(playlist_index), np.int64)
        for index, sampler in enumerate(self._axis_samplers):
            is_on_axis = axis[scene] == index
            tracks[is_on_axis] = sampler.select_items(genres[is_on_axis], quantiles[is_on_axis])
        tracks = self._insert_runs(tracks, playlist_index, rng)

        is_kept = rng.random(len(playlist_index)) < 0.06
        entry_keys = playlist_index * len(self._music.weight) + tracks
        is_kept[np.unique(entry_keys, return_index=True)[1]] = True
        lists = np.split(tracks[is_kept], np.cumsum(np.bincount(playlist_index[is_kept]))[:-1])
        titles = self._sample_titles(genre[:, 0], (axis[:, 0] + centre[:, 0]) / len(AXES), rng)
        return [
            SampledPlaylist(title, sampled[:length])
            for title, sampled, length in zip(titles.tolist(), lists, lengths, strict=True)
        ]

    def _insert_runs(self, tracks: IntArray, playlist_index: IntArray, rng: Generator) -> IntArray:
        """Return `tracks` with runs of one artist or album inserted in each playlist."""
        position = np.arange(len(tracks))
        run_probability = rng.beta(0.7, 1.9, playlist_index[-1] + 1).clip(max=0.8)
        continues_run = (rng.random(len(tracks)) < run_probability[playlist_index]) & (
            playlist_index == np.roll(playlist_index, 1)
        )
        run_start = np.maximum.accumulate(np.where(continues_run, 0, position))
        first = tracks[run_start]
        album = self._music.album[first]
        start = self._album_starts[album]
        next_on_album = start + (first - start + position - run_start) % self._album_sizes[album]
        by_artist = self._by_artist.select_items(self._music.artist[first], rng.random(len(tracks)))
        is_album_run = (rng.random(len(tracks)) < 0.5)[run_start]
        return np.where(continues_run, np.where(is_album_run, next_on_album, by_artist), tracks)

    def _sample_titles(self, genre: IntArray, quantile: FloatArray, rng: Generator) -> IntArray:
        """Sample titles that correlate with `genre` and `quantile`, apart from generic ones."""
        shares = self._genre_shares
        within = rng.laplace(quantile, 0.04) % 1
        title_quantile = np.cumsum(shares)[genre] - shares[genre] * within
        is_generic = rng.random(len(genre)) < _GENERIC_TITLE_SHARE
        title_quantile = np.where(is_generic, rng.random(len(genre)), title_quantile)
        return np.searchsorted(self._title_ends, title_quantile).clip(max=TITLE_COUNT - 1)


def sample_lengths(count: int, rng: Generator) -> IntArray:
    """Sample `count` lengths as in the MPD: from 5 to 250, with mode near 20 and mean 66."""
    lengths = np.arange(MIN_LENGTH, MAX_LENGTH + 1)
    weights = np.exp(-(np.log(lengths / 53) ** 2) / 2) / lengths
    return rng.choice(lengths, count, p=weights / weights.sum())
