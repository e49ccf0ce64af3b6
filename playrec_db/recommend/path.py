"""Finds a path of even steps between two songs: the least sum of squared step lengths."""

from dataclasses import replace

import numpy as np

from playrec_db.errors import PlayrecError
from playrec_db.methods.als.score import Factors
from playrec_db.methods.base import Scores
from playrec_db.methods.numeric import normalize, rank_within_groups
from playrec_db.query.match import fetch_tracks
from playrec_db.query.resolve import ResolvedRequest
from playrec_db.recommend.boosts import apply_boosts
from playrec_db.recommend.rerank import CandidateList, filter_candidates, restrict_candidates
from playrec_db.storage.index import FloatArray, Index, IntArray
from playrec_db.types import Track

MAX_PATH_LENGTH = 50
# The candidates are this many of the most popular songs, and the nearest songs to each end.
_POPULAR_COUNT, _NEAREST_COUNT = 7500, 300
# The search keeps the songs with the shortest detour in each of these bands between the ends.
_BAND_COUNT, _SONGS_PER_BAND, _BAND_MARGIN = 12, 80, 20
# The weight of an artist's embedding, relative to that of the ALS factors.
_STYLE_WEIGHT = 1.5
# The cost of a step's distance from its even share of the way.
_SPACING_WEIGHT = 4.0
# Larger than any squared angle, so that neighbours on the path have different artists.
_SAME_ARTIST_COST = 10.0
_END_REASONS = {0.0: "the start", 1.0: "the end"}


def find_path(index: Index, resolved: ResolvedRequest) -> tuple[Track, ...]:
    """Return the tracks from the first end of `resolved` to the second, both included."""
    factors, ends, length = Factors.load(index), resolved.query, resolved.track_count
    _check_request(factors, resolved)
    start, goal = _embed_tracks(index, factors, ends.track_nos)
    song_nos, work_keys = _list_candidates(index, factors, resolved, start, goal)
    vectors = _embed_tracks(index, factors, song_nos)
    kept = _select_corridor(vectors, start, goal)
    song_nos, work_keys, vectors = song_nos[kept], work_keys[kept], vectors[kept]
    artist_nos = index.array("artist_nos")[song_nos]
    first_artist, last_artist = index.array("artist_nos")[ends.track_nos]

    step_costs = _get_angles(vectors @ vectors.T) ** 2
    step_costs[artist_nos[:, np.newaxis] == artist_nos] = _SAME_ARTIST_COST
    fractions = np.arange(1, length - 1) / (length - 1)
    # Dynamic programming: the least cost from each song, at each step, to the goal.
    offsets = _get_progress(vectors, start, goal) - fractions[:, np.newaxis]
    remaining_costs = (_SPACING_WEIGHT * offsets**2).astype(np.float32)
    remaining_costs[-1] += _get_angles(vectors @ goal) ** 2
    remaining_costs[-1, artist_nos == last_artist] += _SAME_ARTIST_COST
    for step in reversed(range(len(fractions) - 1)):
        remaining_costs[step] += (step_costs + remaining_costs[step + 1]).min(1, initial=np.inf)

    is_unused = np.ones(len(song_nos), bool)
    used_artists, entry_costs = [last_artist, first_artist], _get_angles(vectors @ start) ** 2
    steps, per_artist = {0.0: int(ends.track_nos[0])}, resolved.constraints.per_artist
    for fraction, costs in zip(fractions.tolist(), remaining_costs, strict=True):
        capped = [artist for artist in used_artists if used_artists.count(artist) >= per_artist]
        eligible = np.flatnonzero(is_unused & ~np.isin(artist_nos, [used_artists[-1], *capped]))
        if not len(eligible):
            break
        best = eligible[(entry_costs + costs)[eligible].argmin()]
        steps[fraction], entry_costs = int(song_nos[best]), step_costs[best]
        is_unused &= work_keys != work_keys[best]
        used_artists.append(artist_nos[best])
    steps[1.0] = int(ends.track_nos[1])

    library: dict[int, int] = resolved.constraints.library or {}
    return tuple(
        replace(
            track,
            score=round(fraction, 4),
            reason=_END_REASONS.get(fraction, f"{fraction:.0%} of the way"),
            among_index=library.get(int(index.array("song_nos")[steps[fraction]])),
        )
        for fraction, track in zip(steps, fetch_tracks(index, [*steps.values()]), strict=True)
    )


def _check_request(factors: Factors, resolved: ResolvedRequest) -> None:
    """Raise unless `resolved` has a valid length, and two different songs with factors."""
    if not 3 <= resolved.track_count <= MAX_PATH_LENGTH:
        raise PlayrecError(
            f"n must be 3 to {MAX_PATH_LENGTH} songs for a path, its ends included, "
            f"got {resolved.track_count}."
        )
    for end in resolved.sides:
        if not len(end.query.track_nos) or not factors.embed_seeds(end.query.given).any():
            raise PlayrecError(
                f"The catalog knows too little of {end.understood[0]} to walk from it: "
                "choose a better-known song."
            )
    if len(set(resolved.query.song_nos.tolist())) < 2:
        raise PlayrecError("A path takes two different songs.")


def _list_candidates(
    index: Index, factors: Factors, resolved: ResolvedRequest, start: FloatArray, goal: FloatArray
) -> tuple[IntArray, IntArray]:
    """Return the song_no and work_key of the candidates from `start` to `goal` for `resolved`."""
    nearest = [
        factors.songs.search(factors.fold_in(end.query), _NEAREST_COUNT) for end in resolved.sides
    ]
    popular = np.sort(factors.songs.term_nos)[:_POPULAR_COUNT]
    song_nos = np.unique(np.concatenate([popular, *(scores.track_nos for scores in nearest)]))
    if not resolved.constraints.describe() and resolved.constraints.library is None:
        # The filter costs time for each song, and will reject few.
        vectors = _embed_tracks(index, factors, song_nos)
        song_nos = song_nos[_select_corridor(vectors, start, goal, _SONGS_PER_BAND + _BAND_MARGIN)]
    candidates = CandidateList(Scores(song_nos, np.zeros(len(song_nos))))
    candidates = restrict_candidates(index, candidates, resolved.constraints)
    return filter_candidates(index, apply_boosts(index, candidates, resolved), resolved)


def _embed_tracks(index: Index, factors: Factors, track_nos: IntArray) -> FloatArray:
    """Return a unit vector for each of `track_nos`: its factors, then its artist's embedding."""
    styles = index.array("artist_embeddings")[index.array("artist_nos")[track_nos]]
    parts = (
        normalize(factors.embed_tracks(index, track_nos)),
        _STYLE_WEIGHT * normalize(styles.astype(np.float32)),
    )
    return normalize(np.hstack(parts))


def _select_corridor(
    vectors: FloatArray, start: FloatArray, goal: FloatArray, row_count: int = _SONGS_PER_BAND
) -> IntArray:
    """Return the `row_count` rows of `vectors` with the least detour, per band of the way."""
    bands = (_get_progress(vectors, start, goal) * _BAND_COUNT).clip(0, _BAND_COUNT - 1).astype(int)
    order = np.lexsort((_get_angles(vectors @ start) + _get_angles(vectors @ goal), bands))
    rows: IntArray = order[rank_within_groups(bands[order]) < row_count]
    return rows


def _get_progress(vectors: FloatArray, start: FloatArray, goal: FloatArray) -> FloatArray:
    """Project `vectors` onto the line that is 0 at `start` and 1 at `goal`."""
    progress: FloatArray = 0.5 + vectors @ (goal - start) / (2 * max(float(1 - start @ goal), 1e-6))
    return progress


def _get_angles(cosines: FloatArray) -> FloatArray:
    angles: FloatArray = np.arccos(cosines.clip(-1, 1))
    return angles
