"""Builds a user's daily and weekly mixes from the play counts and stars of a library."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, zip_longest
from random import Random

from playrec_db.errors import PlayrecError
from playrec_db.library import Library, LibrarySong

MAX_FAVOURITES = 200
# A star counts as this many plays.
STAR_PLAY_COUNT = 10
MAX_SEEDS = 25
# A mix's new songs are sampled from this many times as many candidates.
CANDIDATE_FACTOR = 2


@dataclass(frozen=True, slots=True)
class Mix:
    """A playlist to write, and the day or ISO week for which it was built."""

    name: str
    period: str
    songs: Sequence[LibrarySong]
    # Whether a later run in the same period leaves the playlist unchanged.
    is_fixed: bool = False


def select_favourites(library: Library) -> list[LibrarySong]:
    """Return the most played and starred songs of `library`, in descending order."""
    heard = [song for song in library.songs if _get_weight(song)]
    return sorted(heard, key=_get_weight, reverse=True)[:MAX_FAVOURITES]


def build_mixes(library: Library, day: date, daily_count: int, n: int) -> list[Mix]:
    """Build up to `daily_count` daily mixes and a weekly mix, of up to `n` songs, for `day`."""
    if not library.songs:
        raise PlayrecError("No library is synced: run `playrec library sync`.")
    daily_period, weekly_period = day.isoformat(), f"{day:%G-W%V}"
    random = Random(daily_period)
    favourites = select_favourites(library) or _sample(
        library.songs, daily_count, Random(daily_period)
    )
    mixes = []
    excluded_ids = {song.item_id for song in favourites}
    for number, cluster in enumerate(_cluster_songs(library, favourites, daily_count), 1):
        familiar = _sample(cluster, math.ceil(n / 2), random)
        fresh = _recommend_songs(library, cluster, n - len(familiar), excluded_ids, random)
        excluded_ids |= {song.item_id for song in fresh}
        songs = [song for song in chain(*zip_longest(familiar, fresh)) if song]
        mixes.append(Mix(f"Daily Mix {number}", daily_period, songs))
    heard_ids = {song.item_id for song in library.songs if _get_weight(song)}
    if unheard := _recommend_songs(library, favourites, n, heard_ids, Random(weekly_period)):
        mixes.append(Mix("Weekly Discovery", weekly_period, unheard, is_fixed=True))
    return mixes


def _get_weight(song: LibrarySong) -> int:
    play_count = song.play_count or int(song.last_played_at is not None)
    return play_count + STAR_PLAY_COUNT * bool(song.is_starred)


def _sample(songs: Sequence[LibrarySong], count: int, random: Random) -> list[LibrarySong]:
    return random.sample(songs, min(count, len(songs)))


def _cluster_songs(
    library: Library, songs: Sequence[LibrarySong], cluster_count: int
) -> Iterator[list[LibrarySong]]:
    """Split `songs` into `cluster_count` equal clusters, each around the first unassigned song."""
    all_ids = {song.item_id for song in library.songs}
    for remaining_count in range(min(cluster_count, len(songs)), 0, -1):
        cluster = [songs[0]]
        if neighbour_count := len(songs) // remaining_count - 1:
            other_ids = all_ids - {song.item_id for song in songs}
            cluster += _rank_songs(library, cluster, neighbour_count, other_ids, neighbour_count)
        yield cluster
        assigned_ids = {song.item_id for song in cluster}
        songs = [song for song in songs if song.item_id not in assigned_ids]


def _recommend_songs(
    library: Library,
    songs: Sequence[LibrarySong],
    n: int,
    excluded_ids: Collection[str],
    random: Random,
) -> list[LibrarySong]:
    if not n or len(excluded_ids) == len(library.songs):
        return []
    seeds = _sample(songs, MAX_SEEDS, random)
    return _sample(_rank_songs(library, seeds, n * CANDIDATE_FACTOR, excluded_ids), n, random)


def _rank_songs(
    library: Library,
    seeds: Sequence[LibrarySong],
    n: int,
    excluded_ids: Collection[str],
    per_artist: int = 2,
) -> list[LibrarySong]:
    answer = library.mix(
        [song.item_id for song in seeds],
        n,
        exclude_item_ids=list(excluded_ids),
        per_artist=per_artist,
    )
    indexes = (track.among_index for track in answer.tracks)
    return [library.songs[index] for index in indexes if index is not None]
