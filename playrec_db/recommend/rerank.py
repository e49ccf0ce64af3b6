"""Turns scored candidates into lists, with the constraints and reasons of sql/macros/rerank."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from playrec_db.methods.base import Scores
from playrec_db.query.constraints import ResolvedConstraints
from playrec_db.query.resolve import ResolvedRequest
from playrec_db.query.seeds import Query, serialize_seeds
from playrec_db.recommend.ranges import (
    describe_values,
    has_ranges,
    list_tracks_in_ranges,
    match_ranges,
)
from playrec_db.storage.index import Index, IntArray
from playrec_db.storage.queries import to_json
from playrec_db.types import Track


@dataclass(frozen=True, slots=True)
class CandidateList:
    """The scored tracks of one seed group, or the popularity fallback."""

    scores: Scores
    # None for the fallback, which is ranked last in every request of the batch.
    request_id: int | None = None
    # The group's share of its request's list.
    share: float = 1.0


def restrict_candidates(
    index: Index, candidates: CandidateList, constraints: ResolvedConstraints
) -> CandidateList:
    """Keep those of `candidates` that lie in the library, artists and ranges of `constraints`.

    These sets may hold thousands of ids, and most candidates may lie outside them. So they apply
    before the boosts, and a rank counts within the set.
    """
    track_nos = candidates.scores.track_nos
    is_included = match_ranges(index, constraints, track_nos)
    if constraints.library is not None:
        song_nos = index.array("song_nos")[track_nos].tolist()
        is_included &= np.array([song_no in constraints.library for song_no in song_nos], bool)
    artist_nos = index.array("artist_nos")[track_nos]
    if constraints.avoided_artist_nos:
        is_included &= ~np.isin(artist_nos, constraints.avoided_artist_nos)
    if constraints.only_artist_nos:
        is_included &= np.isin(artist_nos, constraints.only_artist_nos)
    return replace(candidates, scores=candidates.scores.take(np.flatnonzero(is_included)))


def rerank_and_explain(
    index: Index,
    candidates: Sequence[CandidateList],
    requests: Mapping[int, ResolvedRequest],
    extra_tracks: Sequence[str] = (),
    among_indexes: Mapping[int, int] | None = None,
) -> dict[int, tuple[Track, ...]]:
    """Select and order the tracks of `requests`, by request_id, and give each track a reason.

    `extra_tracks` are the JSON rows of candidates that the catalog lacks. `among_indexes`, by
    song_no, replace those of the requests' library.
    """
    request_ids = [*requests]
    shared = requests[request_ids[0]]
    rows = index.fetch_rows(
        "queries/serve/rerank",
        **_build_arguments(index, candidates, requests, extra_tracks),
        neighbours=_fetch_neighbours(index, [request.query for request in requests.values()]),
        nouns=index.get_or_load("nouns", lambda _: index.fetch_rows("queries/serve/nouns")[0][0]),
        has_reasons=shared.is_mood_only,
    )
    library = among_indexes or shared.constraints.library or {}
    lists: dict[int, list[Track]] = {request_id: [] for request_id in request_ids}
    for position, _, song_no, *columns in sorted(rows):
        track = replace(Track(*columns), among_index=library.get(song_no))
        if has_ranges(shared.constraints) and track.track_id is not None:
            values = describe_values(index, shared.constraints, track.track_id)
            track = replace(track, reason="; ".join([track.reason, *values]))
        lists[request_ids[position]].append(track)
    return {request_id: tuple(tracks) for request_id, tracks in lists.items()}


def filter_candidates(
    index: Index, candidates: CandidateList, resolved: ResolvedRequest
) -> tuple[IntArray, IntArray]:
    """Return the track_no and work_key of those `candidates` that `resolved` permits, unranked."""
    arguments = _build_arguments(index, [candidates], {0: resolved})
    track_nos, work_keys = index.fetch_columns("queries/serve/filter_candidates", **arguments)
    return track_nos, work_keys


def fetch_popular_tracks(index: Index, resolved: ResolvedRequest, depth: int) -> Scores:
    """Return the library of `resolved`, or the `depth` most popular tracks that it permits."""
    constraints = resolved.constraints
    if constraints.library is not None:
        track_nos = np.array(sorted(constraints.library), int)
    elif constraints.features or constraints.trending:
        track_nos = list_tracks_in_ranges(index, constraints)
        if constraints.only_artist_nos:
            artist_nos = index.array("artist_nos")[track_nos]
            track_nos = track_nos[np.isin(artist_nos, constraints.only_artist_nos)]
        if constraints.genre or constraints.clean:
            permitted = _fetch_permitted_tracks(index, resolved, len(index.array("track_ids")))
            track_nos = track_nos[np.isin(track_nos, permitted)]
        track_nos = track_nos[:depth]
    else:
        track_nos = _fetch_permitted_tracks(index, resolved, depth)
    return Scores(track_nos, np.zeros(len(track_nos)))


def _fetch_permitted_tracks(index: Index, resolved: ResolvedRequest, depth: int) -> IntArray:
    [track_nos] = index.fetch_columns(
        "queries/serve/fallback_tracks", constraints=_serialize_constraints(resolved), depth=depth
    )
    return track_nos


def _build_arguments(
    index: Index,
    candidates: Sequence[CandidateList],
    requests: Mapping[int, ResolvedRequest],
    extra_tracks: Sequence[str] = (),
) -> dict[str, str]:
    """Return the JSON inputs of the macro filter_candidates.

    The tracks are fetched by a separate query, since DuckDB 2 plans any query that scans a table
    again at every execution, and the plan of the re-ranking costs far more than its execution.
    """
    queries = [request.query + request.constraints.excluded_songs for request in requests.values()]
    track_nos = np.concatenate(
        [*(query.track_nos for query in queries), *(group.scores.track_nos for group in candidates)]
    )
    [(tracks,)] = index.fetch_rows(
        "queries/serve/describe_tracks",
        track_nos=to_json(np.unique(track_nos).astype(int).tolist()),
    )
    return {
        "seeds": serialize_seeds(queries),
        "scores": _serialize_candidates(candidates, [*requests]),
        "tracks": f"[{','.join(filter(None, [tracks[1:-1], *extra_tracks]))}]",
        "constraints": _serialize_constraints(next(iter(requests.values()))),
    }


def _fetch_neighbours(index: Index, queries: Sequence[Query]) -> str:
    """Return the JSON rows of serving.neighbours for the terms of `queries`."""
    if not (terms := {term for query in queries for term in query.terms}):
        return "[]"
    [(rows,)] = index.fetch_rows("queries/serve/neighbours", terms=to_json([*terms]))
    return rows or "[]"


def _serialize_constraints(resolved: ResolvedRequest) -> str:
    """Return the JSON that the macro read_constraints takes."""
    constraints, n = resolved.constraints, resolved.track_count
    return to_json(
        {
            "n": n,
            "per_artist": n if constraints.only_artist_nos else min(constraints.per_artist, n),
            "adventure": constraints.adventure,
            "clean": constraints.clean,
            "excluded_artists": constraints.excluded_artist_nos,
            "disliked_artists": constraints.disliked_artist_nos,
            "genre": constraints.genre,
            "avoided_genres": constraints.avoided_themes or None,
            "years": constraints.years,
        }
    )


def _serialize_candidates(candidates: Sequence[CandidateList], request_ids: Sequence[int]) -> str:
    """Return the JSON that the macro read_scores takes, with requests numbered by position."""
    pairs = [
        (position, group)
        for group in candidates
        for position, request_id in enumerate(request_ids)
        if group.request_id in (request_id, None)
    ]
    return to_json(
        [
            {
                "request_id": position,
                "part": group_no,
                "share": group.share,
                "is_fallback": group.request_id is None,
                "track_nos": group.scores.track_nos.tolist(),
                "scores": [] if group.request_id is None else group.scores.scores.tolist(),
                "reasons": group.scores.reasons,
            }
            for group_no, (position, group) in enumerate(pairs)
        ]
    )
