"""The stages of a request, in order: resolve, score, filter, boost, re-rank and explain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from playrec_db.blas import limit_blas_threads
from playrec_db.errors import PlayrecError
from playrec_db.methods.als.score import Factors
from playrec_db.methods.audio.score import MoodMethod
from playrec_db.methods.base import Method, SeedGroup
from playrec_db.methods.numeric import normalize
from playrec_db.methods.registry import DEFAULT_METHOD, get_method
from playrec_db.query.constraints import Preferences, ResolvedConstraints, get_coverage
from playrec_db.query.dates import get_trending
from playrec_db.query.moods import parse_mood
from playrec_db.query.resolve import ResolvedRequest, resolve_playlists, resolve_request
from playrec_db.query.seeds import Query
from playrec_db.recommend.boosts import apply_boosts
from playrec_db.recommend.library import can_mix, generate_mix
from playrec_db.recommend.path import find_path
from playrec_db.recommend.ranges import add_related_tracks, has_ranges, list_tracks_in_ranges
from playrec_db.recommend.rerank import (
    CandidateList,
    fetch_popular_tracks,
    rerank_and_explain,
    restrict_candidates,
)
from playrec_db.storage.index import Index
from playrec_db.types import Answer, Listener, Playlist, Request, RequestKind, Track

# Depths are rounded up to these, since each value has its own query plan.
_DEPTHS = (40, 250, 1000, 5000)
# An artist's evidence is thin below this share of the top artist's playlist count, within bounds.
_MIN_EVIDENCE_SHARE, _EVIDENCE_BOUNDS = 0.01, (4, 30)
# With more seed artists, only their total evidence matters.
_MAX_CHECKED_ARTISTS = 3


class RetrievalStep(NamedTuple):
    # At 0, no method is called: the list is the popularity fallback alone.
    depth: int
    # Whether the method drops its weakest candidates, which would otherwise pad the list.
    drops_unrelated: bool
    has_popularity_fallback: bool
    # Whether songs within the ranges are added, by artists who resemble the candidates'.
    adds_related_tracks: bool = False


@limit_blas_threads()
def recommend(index: Index, request: Request, listener: Listener) -> Answer:
    """Answer `request`, whose files and links have been read, for `listener`."""
    resolved = resolve_request(index, request, listener)
    if request.kind is RequestKind.PATH:
        tracks = find_path(index, resolved)
    else:
        [tracks] = generate_lists(index, [resolved])
    return build_answer(index, resolved, tracks)


@limit_blas_threads()
def recommend_each(
    index: Index,
    request: Request,
    constraints: ResolvedConstraints,
    preferences: Preferences,
    playlists: Sequence[Playlist],
) -> list[Answer]:
    """Answer `request` once for each of `playlists`, with that playlist as its seeds."""
    requests = resolve_playlists(index, request, playlists, constraints, preferences)
    batches = [
        list(batch) for _, batch in groupby(requests, attrgetter("track_count", "query.has_terms"))
    ]
    return [
        build_answer(index, resolved, tracks)
        for batch in batches
        for resolved, tracks in zip(batch, generate_lists(index, batch), strict=True)
    ]


def generate_lists(index: Index, requests: Sequence[ResolvedRequest]) -> list[tuple[Track, ...]]:
    """Return the tracks of each of `requests`, which differ only in their seeds."""
    shared = requests[0]
    if can_mix(index, shared):
        return [generate_mix(index, request) for request in requests]
    method = select_method(index, shared)
    pending = {number: group_seeds(method, request) for number, request in enumerate(requests)}
    lists: dict[int, tuple[Track, ...]] = {}
    for step in plan_retrieval(requests):
        candidates = score_candidates(index, method, pending, step, shared)
        candidates = [restrict_candidates(index, one, shared.constraints) for one in candidates]
        candidates = [apply_boosts(index, one, shared) for one in candidates]
        ranked = rerank_and_explain(index, candidates, {key: requests[key] for key in pending})
        # A deeper retrieval drops unrelated tracks, so its list may be the shorter one.
        lists |= {key: max(tracks, lists.get(key, ()), key=len) for key, tracks in ranked.items()}
        pending = {key: pending[key] for key in pending if len(lists[key]) < shared.track_count}
        if not pending:
            break
    return [*lists.values()]


def select_method(index: Index, resolved: ResolvedRequest) -> Method:
    """Return the fitted method that scores `resolved`."""
    request = resolved.request
    mood_method = request.method if request.kind is RequestKind.MOOD else None
    if resolved.is_mood_only:
        mood = parse_mood(resolved.constraints.mood)
        return MoodMethod(index, mood, str(mood_method or DEFAULT_METHOD), resolved.track_count)
    if mood_method == "minmax":
        raise PlayrecError("MinMax takes no seeds: leave out the seeds or the method.")
    default = "item-knn" if request.kind is RequestKind.SIMILAR else DEFAULT_METHOD
    return get_method(request.method or default, request.settings).get_fitted(index)


def group_seeds(method: Method, resolved: ResolvedRequest) -> list[SeedGroup]:
    """Split the seeds into groups that are scored apart: a blend's sides, or taste clusters."""
    if resolved.sides:
        return [SeedGroup(side.query, 1 / len(resolved.sides)) for side in resolved.sides]
    return method.cluster_seeds(resolved.query)


def plan_retrieval(requests: Sequence[ResolvedRequest]) -> list[RetrievalStep]:
    """Return increasing depths. The first fills nearly every list of `requests`."""
    shared, constraints = requests[0], requests[0].constraints
    excluded_count = len(constraints.excluded_songs.seeds) + max(
        len(request.query.seeds) - len(request.query.given) for request in requests
    )
    candidate_count = 3 * shared.track_count + excluded_count // 2
    is_selective = (
        (constraints.adventure or constraints.clean or constraints.genre or has_ranges(constraints))
        or (constraints.avoided_themes or constraints.only_artist_nos)
        or (shared.preferences.shuffle_seed if shared.is_mood_only else constraints.mood)
        or constraints.library is not None
    )
    if is_selective:
        candidate_count = max(2 * candidate_count, _DEPTHS[1])
    has_seeds = all(request.query.has_terms or request.query.has_audio for request in requests)
    is_narrow = bool(constraints.features or constraints.trending)
    if has_ranges(constraints) and not has_seeds and not shared.is_mood_only:
        return [RetrievalStep(0, drops_unrelated=False, has_popularity_fallback=True)]
    # Popular songs are relevant only to a request without seeds, or within a set that it names.
    allows_fallback = bool(
        constraints.genre
        or constraints.only_artist_nos
        or constraints.library is not None
        or not has_seeds
    )
    steps = (
        RetrievalStep(
            next((depth for depth in _DEPTHS if depth >= factor * candidate_count), _DEPTHS[-1]),
            drops_unrelated=factor > 1 or constraints.clean,
            has_popularity_fallback=allows_fallback and factor == 16,
            adds_related_tracks=has_ranges(constraints) and has_seeds and factor > 1,
        )
        for factor in ((4, 16) if is_narrow else (1, 4, 16))
    )
    return [*dict.fromkeys(steps)]


def score_candidates(
    index: Index,
    method: Method,
    groups_by_request: dict[int, list[SeedGroup]],
    step: RetrievalStep,
    shared: ResolvedRequest,
) -> list[CandidateList]:
    """Score each seed group with `method`, to the depth of `step`."""
    groups = [(key, group) for key, groups in groups_by_request.items() for group in groups]
    queries = [group.query for _, group in groups]
    if not step.depth:
        depth = _DEPTHS[2] + 20 * shared.track_count
        return [CandidateList(fetch_popular_tracks(index, shared, depth))]
    scores = method.score_for_list(queries, step.depth, step.drops_unrelated)
    if step.adds_related_tracks:
        eligible_track_nos = list_tracks_in_ranges(index, shared.constraints)
        scores = [add_related_tracks(index, one, eligible_track_nos) for one in scores]
    candidates = [
        CandidateList(group_scores, request_id, group.share)
        for (request_id, group), group_scores in zip(groups, scores, strict=True)
    ]
    if step.has_popularity_fallback:
        depth = _DEPTHS[-1] + 20 * shared.track_count
        candidates.append(CandidateList(fetch_popular_tracks(index, shared, depth)))
    return candidates


def build_answer(index: Index, resolved: ResolvedRequest, tracks: tuple[Track, ...]) -> Answer:
    """Combine `tracks` with the diagnostics of `resolved`."""
    kind, answer = resolved.request.kind, resolved.diagnostics
    subject = f"from {tracks[0]} to {tracks[-1]}" if kind is RequestKind.PATH else answer.understood
    return replace(
        answer,
        tracks=tracks,
        understood=" · ".join(filter(None, [subject, *resolved.constraints.describe()])),
        notes=(
            *answer.notes,
            *_explain_trending(index, resolved),
            *_explain_thin_evidence(index, resolved),
            *_explain_short_list(index, resolved, len(tracks)),
        ),
        likeness=_compute_likeness(index, resolved) if kind is RequestKind.BLEND else None,
    )


def _explain_trending(index: Index, resolved: ResolvedRequest) -> Iterator[str]:
    """Yield the period that `trending` counts, if `resolved` has that constraint."""
    if resolved.constraints.trending and (period := get_trending(index).period):
        yield f"Trending counts the catalog's latest playlists and sessions, from {period}."


def _explain_thin_evidence(index: Index, resolved: ResolvedRequest) -> Iterator[str]:
    """Yield a note if the seeds of `resolved` are artists or songs that few playlists cover."""
    seeds = [seed for seed in resolved.query.seeds if seed.weight]
    artist_nos = [*{seed.artist_no for seed in seeds if seed.artist_no is not None}]
    if not artist_nos or any(seed.word_no is not None for seed in seeds):
        return
    all_counts = index.array("artist_playlists")
    min_count = np.clip(_MIN_EVIDENCE_SHARE * all_counts.max(), *_EVIDENCE_BOUNDS)
    counts = all_counts[artist_nos]
    if counts.sum() < min_count:
        noun = "this artist" if len(counts) == 1 else "these artists"
        yield f"The catalog knows little about {noun}, so this list is a rough guess."
    elif len(counts) <= _MAX_CHECKED_ARTISTS and counts.min() < _EVIDENCE_BOUNDS[0]:
        yield "The catalog knows little about some of these artists, so the others count for more."


def _explain_short_list(index: Index, resolved: ResolvedRequest, length: int) -> Iterator[str]:
    """Yield the notes for a list of `length` tracks, if `resolved` asked for more."""
    if length >= resolved.track_count:
        return
    scope = "in the catalog" if resolved.constraints.library is None else "of yours"
    noun, verb = ("song", "fits") if length <= 1 else ("songs", "fit")
    quantity = f"Only {length}" if length else "No"
    yield f"{quantity} {noun} {scope} {verb} this request."
    has_other_method = resolved.request.method not in (None, DEFAULT_METHOD)
    if not length and has_other_method and not resolved.constraints.describe():
        yield "The chosen method may not use such seeds: try the default one."
    if resolved.constraints.clean:
        coverage = get_coverage(index)
        yield (
            f"{coverage.clean_song_count:,} of its {coverage.song_count:,} songs are known to be "
            "clean: a file marks them so, or they have no words."
        )


def _compute_likeness(index: Index, blend: ResolvedRequest) -> float:
    """Return the mean cosine between the user vectors of the sides of `blend`, from 0 to 1."""
    factors = Factors.load(index)
    vectors = [
        normalize(factors.fold_in(Query(side.query.given or side.query.seeds)))
        for side in blend.sides
    ]
    return float(np.mean([left @ right for left, right in combinations(vectors, 2)]).clip(0, 1))
