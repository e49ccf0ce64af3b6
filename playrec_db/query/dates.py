"""The years of the tracks, and the songs that are trending."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playrec_db.storage.index import FloatArray, Index, IntArray

# A few tracks with a wrong year must not move the catalog's latest year.
_LATEST_YEAR_QUANTILE = 0.999
# A catalog has a latest year only if this share of its most popular tracks has a year.
_MIN_YEAR_SHARE, _POPULAR_COUNT = 0.1, 5000


class TrackYears(NamedTuple):
    # By track_no. An unknown year is -1.
    years: IntArray
    # By track_no: whether the year is that of the song's first dated playlist or session.
    is_estimate: NDArray[np.bool]
    # None if too few tracks have a year.
    latest_year: int | None


class Trending(NamedTuple):
    # By track_no. A song that is not trending has 0.
    scores: FloatArray
    # By track_no: the number of the latest playlists and sessions that have the song.
    counts: IntArray
    # The dates of the playlists and sessions that were counted. None if no song is trending.
    period: str | None


def get_track_years(index: Index) -> TrackYears:
    """Return the years of the tracks of `index`."""
    return index.get_or_load(TrackYears, _load_years)


def get_trending(index: Index) -> Trending:
    """Return the songs that recur in the latest playlists and sessions of `index`."""
    return index.get_or_load(Trending, _load_trending)


def _load_years(index: Index) -> TrackYears:
    track_nos, known_years, is_known_estimate = index.fetch_columns("queries/serve/years")
    years = np.full(len(index.array("track_ids")), -1, np.int16)
    is_estimate = np.zeros(len(years), bool)
    years[track_nos], is_estimate[track_nos] = known_years, is_known_estimate
    if np.mean(years[:_POPULAR_COUNT] >= 0) < _MIN_YEAR_SHARE:
        return TrackYears(years, is_estimate, None)
    latest_year = np.quantile(known_years, _LATEST_YEAR_QUANTILE, method="higher")
    return TrackYears(years, is_estimate, int(latest_year))


def _load_trending(index: Index) -> Trending:
    song_nos, song_scores, song_counts, first_days, last_days = index.fetch_columns(
        "queries/serve/trending"
    )
    songs_by_track = index.array("song_nos")
    scores, counts = (
        np.zeros(len(songs_by_track), np.float32),
        np.zeros(len(songs_by_track), np.int32),
    )
    if not len(song_nos):
        return Trending(scores, counts, None)
    scores[song_nos], counts[song_nos] = song_scores, song_counts
    first_day, last_day = np.datetime_as_string([first_days.min(), last_days.max()], "D")
    return Trending(scores[songs_by_track], counts[songs_by_track], f"{first_day} to {last_day}")
