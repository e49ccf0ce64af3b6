"""Generates a list from a whole library, including the songs that the catalog lacks."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from playrec_db.methods.base import Scores
from playrec_db.methods.numeric import rank_within_groups
from playrec_db.methods.registry import DEFAULT_METHOD
from playrec_db.query.library import MatchedLibrary
from playrec_db.query.resolve import ResolvedRequest
from playrec_db.recommend.rerank import CandidateList, rerank_and_explain
from playrec_db.storage.index import Index, IntArray
from playrec_db.storage.queries import to_json
from playrec_db.types import Track

if TYPE_CHECKING:
    from playrec_db.methods.library import LibraryScorer

_FIRST_DEPTH, _MAX_CANDIDATES = 1500, 5000
# An artist's candidates, beyond `per_artist`, that may replace a rejected one.
_FIRST_SPARE_COUNT, _MAX_SPARE_COUNT = 2, 50


def can_mix(index: Index, resolved: ResolvedRequest) -> bool:
    """Return whether `resolved` has a library, and needs nothing that only catalog songs have."""
    constraints = resolved.constraints
    return (
        constraints.library is not None
        and index.has_model("factors")
        and resolved.request.method in (None, DEFAULT_METHOD)
        and bool(resolved.query.has_terms or resolved.library_rows)
        and not (constraints.mood or constraints.features or constraints.trending)
        and not (resolved.sides or resolved.preferences.likes.has_terms)
    )


def generate_mix(index: Index, resolved: ResolvedRequest) -> tuple[Track, ...]:
    """Return the tracks of the library of `resolved` that best suit its seeds."""
    # SciPy is slow to import, and only a request with a library needs it.
    from playrec_db.methods.library import LibraryScorer

    constraints, library = resolved.constraints, resolved.constraints.library
    assert library is not None
    scorer = LibraryScorer.load(index, library)
    is_eligible = ~np.isin(scorer.artist_nos, constraints.avoided_artist_nos)
    if constraints.only_artist_nos:
        is_eligible &= np.isin(scorer.artist_nos, constraints.only_artist_nos)
    excluded_rows = [*resolved.library_rows, *constraints.excluded_rows]
    is_eligible[excluded_rows] = False
    excluded_song_nos = np.append(
        scorer.song_nos[excluded_rows], constraints.excluded_songs.song_nos
    )
    is_eligible &= (scorer.song_nos < 0) | ~np.isin(scorer.song_nos, excluded_song_nos)

    n, per_artist = resolved.track_count, constraints.per_artist
    per_artist = n if constraints.only_artist_nos else per_artist
    # The second attempt is for a filter, or a prolific artist, that takes most of the top songs.
    for depth, spare_count, candidate_count in (
        (_FIRST_DEPTH + 10 * n, _FIRST_SPARE_COUNT, 2 * n + 20),
        (len(is_eligible), _MAX_SPARE_COUNT, _MAX_CANDIDATES),
    ):
        ranked = scorer.score(resolved.query, resolved.library_rows, is_eligible, max(depth, 1))
        artist_ranks = rank_within_groups(scorer.artists[ranked.track_nos])
        candidates = ranked.take(
            np.flatnonzero(artist_ranks < per_artist + spare_count)[:candidate_count]
        )
        tracks = _rerank_rows(index, resolved, library, scorer, candidates)
        if len(tracks) >= min(n, is_eligible.sum()):
            break
    return tracks


def _rerank_rows(
    index: Index,
    resolved: ResolvedRequest,
    library: MatchedLibrary,
    scorer: "LibraryScorer",
    candidates: Scores,
) -> tuple[Track, ...]:
    """Re-rank `candidates`, whose numbers are rows of `library`, as any other list is."""
    rows, first_track_no = candidates.track_nos, len(index.array("track_ids"))
    # A song that the catalog lacks is numbered after its tracks, and likewise an artist.
    is_missing = scorer.song_nos[rows] < 0
    track_nos = np.where(is_missing, first_track_no + rows, scorer.song_nos[rows])
    first_artist_no = len(index.array("artist_playlists"))
    artist_nos = np.where(
        scorer.artist_nos < 0, first_artist_no + scorer.artists, scorer.artist_nos
    )
    songs = [
        _describe_row(library, row)
        | {"track_no": first_track_no + row, "artist_no": int(artist_nos[row])}
        for row in rows[is_missing].tolist()
    ]
    extra_tracks = dict(
        index.fetch_rows("queries/serve/library_tracks", songs=to_json(songs)) if songs else ()
    )
    _, first_indexes = np.unique(track_nos, return_index=True)
    scores = replace(candidates, track_nos=track_nos).take(np.sort(first_indexes))
    rows_by_song_no = dict(zip(track_nos[::-1].tolist(), rows[::-1].tolist(), strict=True))
    [tracks] = rerank_and_explain(
        index, [CandidateList(scores, 0)], {0: resolved}, [*extra_tracks.values()], rows_by_song_no
    ).values()
    seed_artists = scorer.artists[[*resolved.library_rows]]
    return tuple(
        track
        if track.track_id is not None
        else replace(track, reason=_explain_missing(scorer, track, seed_artists))
        for track in tracks
    )


def _describe_row(library: MatchedLibrary, row: int) -> dict[str, object]:
    track, song = library.tracks[row], library.songs[row]
    return {
        "title": track.title or str(track),
        "artist": song.artist or ", ".join(track.artists),
        "uri": track.uri,
        "isrc": track.isrc,
        "mbid": track.mbid,
        "album": song.album,
        "duration_ms": song.duration_ms,
        "year": song.year if song.year and 0 < song.year < 10_000 else None,
        "tags": song.genres,
    }


def _explain_missing(scorer: "LibraryScorer", track: Track, seed_artists: IntArray) -> str:
    """Return the reason for `track`, which is in no playlist of the catalog."""
    assert track.among_index is not None
    artist = scorer.artists[track.among_index]
    if artist in seed_artists:
        return f"more from {track.artist}"
    if scorer.artist_nos[track.among_index] >= 0:
        return "chosen by its artist"
    return "chosen by its tags" if scorer.styles[artist].any() else "a guess: its artist is unknown"
