"""Answers Spotify's recommendations with the stages of the pipeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from playrec_db.blas import limit_blas_threads
from playrec_db.constraints import Constraints, FeatureRange
from playrec_db.errors import PlayrecError
from playrec_db.methods.base import SeedGroup
from playrec_db.query.constraints import resolve_constraints
from playrec_db.query.features import has_feature
from playrec_db.query.match import match_tracks
from playrec_db.query.resolve import ResolvedRequest
from playrec_db.query.seeds import Query, Seed
from playrec_db.recommend.pipeline import (
    RetrievalStep,
    plan_retrieval,
    score_candidates,
    select_method,
)
from playrec_db.recommend.rerank import CandidateList, rerank_and_explain, restrict_candidates
from playrec_db.spotify_api.features import compute_target_distances
from playrec_db.spotify_api.genres import resolve_genre
from playrec_db.spotify_api.ids import get_artist_ids, require_track_ids, validate_ids
from playrec_db.spotify_api.objects import JsonObject, build_identifiers, fetch_track_objects
from playrec_db.storage.index import Index
from playrec_db.types import Answer, Listener, Request, RequestKind, Track, TrackRef

MAX_SEEDS = 5

# Targets select among this many candidates, less those that are unrelated to the seeds.
_TARGET_DEPTH = 1000
# The cost of one standard deviation from the targets, where a rank costs its logarithm.
_TARGET_WEIGHT, _RANK_OFFSET = 3, 5


@dataclass(frozen=True, slots=True)
class RecommendationRequest:
    track_ids: Sequence[str] = ()
    artist_ids: Sequence[str] = ()
    genres: Sequence[str] = ()
    limit: int = 20
    # Both are in the units of FEATURE_SCALES.
    ranges: tuple[FeatureRange, ...] = ()
    targets: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        seed_count = len(self.track_ids) + len(self.artist_ids) + len(self.genres)
        if not 1 <= seed_count <= MAX_SEEDS:
            raise PlayrecError(
                f"seed_artists, seed_genres and seed_tracks must have from 1 to {MAX_SEEDS} "
                f"values in total, got {seed_count}."
            )
        validate_ids("seed_tracks", self.track_ids)
        validate_ids("seed_artists", self.artist_ids)


@dataclass(frozen=True, slots=True)
class _ResolvedSeed:
    # "artist", "track" or "genre".
    kind: str
    seed_id: str
    # It has no terms if the catalog lacks the seed.
    query: Query
    # The catalog's tag for a genre, if it should filter the list.
    tag: str | None = None


@dataclass(frozen=True, slots=True)
class _RankedList:
    tracks: tuple[Track, ...]
    # The number of candidates with a Spotify id, before and after the ranges.
    initial_count: int
    filtered_count: int


@limit_blas_threads()
def recommend_tracks(index: Index, request: RecommendationRequest) -> JsonObject:
    """Return Spotify's recommendations object for `request`, with playrec's `notes` added."""
    require_track_ids(index)
    seeds = _resolve_seeds(index, request)
    known = [seed for seed in seeds if seed.query.has_terms]
    unknown = ", ".join(
        f"{seed.kind} {seed.seed_id[:60]!r}" for seed in seeds if not seed.query.has_terms
    )
    if not known:
        raise PlayrecError(
            f"The catalog has none of the seeds ({unknown}): give other ids, "
            "or a genre from /v1/recommendations/available-genre-seeds."
        )
    notes = [f"These seeds are not in the catalog, and were ignored: {unknown}."] * bool(unknown)
    targets = {name: value for name, value in request.targets.items() if has_feature(index, name)}
    notes += [
        f"No song in the catalog has a known {name}, so its target was ignored."
        for name in request.targets
        if name not in targets
    ]
    ranked = _generate_list(index, _resolve_request(index, request, known), known, targets)
    track_nos = index.array("track_nos")[np.array([track.track_id for track in ranked.tracks], int)]
    return {
        "seeds": [_build_seed_object(seed, ranked) for seed in seeds],
        "tracks": fetch_track_objects(index, track_nos.tolist()),
        "notes": notes,
    }


def _resolve_seeds(index: Index, request: RecommendationRequest) -> list[_ResolvedSeed]:
    artist_nos = get_artist_ids(index).artist_nos
    seeds = [
        _ResolvedSeed(
            "artist", one, Query((Seed(artist_no=artist_nos.get(one), matched_by="artist"),))
        )
        for one in request.artist_ids
    ]
    references = [TrackRef(f"spotify:track:{one}") for one in request.track_ids]
    for spotify_id, seed in zip(request.track_ids, match_tracks(index, references), strict=True):
        seeds.append(_ResolvedSeed("track", spotify_id, Query((seed,))))
    for slug in request.genres:
        genre = resolve_genre(index, slug)
        seeds.append(_ResolvedSeed("genre", slug, genre.query, genre.constraints.genre))
    return seeds


def _resolve_request(
    index: Index, request: RecommendationRequest, seeds: Sequence[_ResolvedSeed]
) -> ResolvedRequest:
    """Return `request` in the pipeline's form. A genre's tag filters only if it is the one seed."""
    tag = seeds[0].tag if len(seeds) == 1 else None
    constraints = Constraints(genre=tag, features=request.ranges)
    unresolved = Request(RequestKind.RECOMMEND, (), request.limit, constraints=constraints)
    return ResolvedRequest(
        unresolved,
        sum((seed.query for seed in seeds), Query()),
        *resolve_constraints(index, unresolved, Listener()),
        request.limit,
        Answer(()),
    )


def _generate_list(
    index: Index,
    resolved: ResolvedRequest,
    seeds: Sequence[_ResolvedSeed],
    targets: Mapping[str, float],
) -> _RankedList:
    """Retrieve at increasing depths until the list is full. Each of `seeds` has an equal share."""
    method = select_method(index, resolved)
    groups = {0: [SeedGroup(seed.query, 1 / len(seeds)) for seed in seeds]}
    lists = []
    for step in _plan_steps(resolved, bool(targets)):
        pool = [
            _keep_spotify_tracks(index, candidates)
            for candidates in score_candidates(index, method, groups, step, resolved)
        ]
        filtered = [restrict_candidates(index, one, resolved.constraints) for one in pool]
        boosted = [_boost_targets(index, one, targets) for one in filtered] if targets else filtered
        [tracks] = rerank_and_explain(index, boosted, {0: resolved}).values()
        lists.append(_RankedList(tracks, _count_tracks(pool), _count_tracks(filtered)))
        if len(tracks) >= resolved.track_count:
            break
    return max(lists, key=lambda ranked: len(ranked.tracks))


def _plan_steps(resolved: ResolvedRequest, has_targets: bool) -> list[RetrievalStep]:
    steps = plan_retrieval([resolved])
    if not has_targets:
        return steps
    deeper_steps = [
        step._replace(depth=max(step.depth, _TARGET_DEPTH), drops_unrelated=True) for step in steps
    ]
    # The last step is the plain request's first, so that a target never shortens the list.
    return [*dict.fromkeys([*deeper_steps, steps[0]])]


def _keep_spotify_tracks(index: Index, candidates: CandidateList) -> CandidateList:
    has_id = index.array("spotify_ids")[candidates.scores.track_nos] != b""
    return replace(candidates, scores=candidates.scores.take(np.flatnonzero(has_id)))


def _boost_targets(
    index: Index, candidates: CandidateList, targets: Mapping[str, float]
) -> CandidateList:
    """Reorder `candidates` by their rank and their distance from `targets`."""
    distances = compute_target_distances(index, candidates.scores.track_nos, targets)
    costs = np.log(np.arange(len(distances)) + _RANK_OFFSET) + _TARGET_WEIGHT * distances
    return replace(candidates, scores=candidates.scores.take(np.argsort(costs, kind="stable")))


def _count_tracks(candidates: Sequence[CandidateList]) -> int:
    return len(np.unique(np.concatenate([one.scores.track_nos for one in candidates])))


def _build_seed_object(seed: _ResolvedSeed, ranked: _RankedList) -> JsonObject:
    is_known = seed.query.has_terms
    filtered_count = ranked.filtered_count if is_known else 0
    return {
        "id": seed.seed_id,
        "type": seed.kind.upper(),
        "href": None
        if seed.kind == "genre"
        else build_identifiers(seed.kind, seed.seed_id)["href"],
        "initialPoolSize": ranked.initial_count if is_known else 0,
        "afterFilteringSize": filtered_count,
        "afterRelinkingSize": filtered_count,
    }
