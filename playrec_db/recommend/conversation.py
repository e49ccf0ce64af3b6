"""Answers a follow-up: runs the pipeline for each subject of its context, and interleaves them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from playrec_db.blas import limit_blas_threads
from playrec_db.errors import NotUnderstoodError
from playrec_db.query.constraints import ResolvedConstraints, get_coverage
from playrec_db.query.features import has_feature
from playrec_db.query.follow_up import list_named_artists
from playrec_db.query.match import match_artists
from playrec_db.query.resolve import ResolvedRequest, format_names, resolve_request
from playrec_db.query.search import resolve_artists
from playrec_db.query.seeds import Query, Seed
from playrec_db.query.text.phrases import resolve_phrases
from playrec_db.recommend.pipeline import build_answer, generate_lists
from playrec_db.storage.index import Index
from playrec_db.types import (
    Answer,
    Constraints,
    Context,
    Listener,
    Request,
    RequestKind,
    Subject,
    Track,
)

# The part of an added subject's share that goes to its artists' own songs.
_OWN_SONGS_SHARE = 0.7
# Each costs one more run of the pipeline.
_MAX_LISTED_ARTISTS = 6
# An added artist with fewer songs than this under the conditions is listed without them.
_MIN_OWN_SONGS = 2


class _Ranking(NamedTuple):
    """The tracks of one subject or one added artist, and their share of the list."""

    tracks: Sequence[Track]
    share: float
    # Whether `per_artist` is waived.
    is_own_songs: bool = False
    notes: tuple[str, ...] = ()


@limit_blas_threads()
def recommend(index: Index, request: Request, context: Context, listener: Listener) -> Answer:
    """Answer `request`, whose inputs are the subjects of `context`, for `listener`."""
    listener = replace(
        listener,
        heard=(*listener.heard, *context.shown),
        dislikes=(*listener.dislikes, *context.dislikes),
    )
    constraints, dropped_notes = _drop_inapplicable(index, request.constraints)
    request = replace(request, constraints=constraints)
    sides = [*_resolve_subjects(index, request, context, listener)]
    # The count may be in the text of the first request, which is the last subject.
    counts = [resolved.track_count for _, resolved in sides]
    rankings = [
        ranking
        for subject, resolved in sides
        for ranking in _rank_subject(index, subject, replace(resolved, track_count=counts[-1]))
    ]
    tracks = _interleave_rankings(rankings, counts[-1], request.constraints.per_artist)
    answer = build_answer(index, replace(sides[0][1], track_count=counts[-1]), tracks)
    notes = [*context.notes, *dropped_notes, *answer.notes]
    notes += (note for ranking in rankings for note in ranking.notes)
    return replace(
        answer,
        understood=_describe_sides([resolved for _, resolved in sides], context),
        # An alternative is the text of a whole request, and would discard the context.
        alternatives=(),
        notes=tuple(dict.fromkeys(notes)),
    )


def _drop_inapplicable(index: Index, constraints: Constraints) -> tuple[Constraints, list[str]]:
    """Return `constraints`, which another catalog may have accepted, as far as `index` does."""
    coverage, names = get_coverage(index), []
    exact_matches = match_artists(index, constraints.exclude_artists)
    for name in constraints.exclude_artists:
        with suppress(NotUnderstoodError):
            if name in exact_matches or resolve_artists(index, [name]):
                names.append(name)
    known = replace(constraints, exclude_artists=tuple(names))
    applicable = replace(
        known,
        genre=known.genre if coverage.has_genres else None,
        years=known.years if coverage.has_years else None,
        features=tuple(one for one in known.features if has_feature(index, one.feature)),
    )
    labels = [label for label in known.describe() if label not in applicable.describe()]
    return applicable, [f"Not applied, as the catalog lacks the data: {one}." for one in labels]


def _resolve_subjects(
    index: Index, request: Request, context: Context, listener: Listener
) -> Iterator[tuple[Subject, ResolvedRequest]]:
    """Yield each subject of `context` that `index` understands, with its resolved request."""
    phrases = [*filter(None, [context.qualifier]), *(f"no {one}" for one in context.avoided_themes)]
    shared = resolve_phrases(index, phrases, ResolvedConstraints(), True) if phrases else None
    overridden = {bounds.feature: bounds for bounds in request.constraints.features}
    errors = []
    for subject, seed_input in zip(context.subjects, request.inputs, strict=True):
        method = request.method
        # These two methods take no seeds, so an added subject uses the default one.
        if (method == "minmax" and subject.kind is not RequestKind.MOOD) or (
            method == "popular" and not subject.is_empty
        ):
            method = None
        side = replace(request, kind=subject.kind, inputs=(seed_input,), method=method)
        try:
            resolved = resolve_request(index, side, listener)
        except NotUnderstoodError as error:
            errors.append(error)
            continue
        query, constraints, diagnostics = resolved.query, resolved.constraints, resolved.diagnostics
        labels = [subject.label or diagnostics.understood]
        if shared:
            query, constraints = query + shared.query, constraints.merge(shared.constraints)
            themes = tuple(dict.fromkeys(constraints.avoided_themes))
            constraints = replace(constraints, avoided_themes=themes)
            labels += shared.understood
            diagnostics = replace(diagnostics, unmatched=diagnostics.unmatched + shared.unmatched)
        # A follow-up's mood and ranges replace those in the subject's text.
        ranges = {bounds.feature: bounds for bounds in constraints.features} | overridden
        constraints = replace(constraints, features=(*ranges.values(),))
        if subject.kind is RequestKind.MOOD and request.constraints.mood:
            words = {one.lstrip("-"): one for one in constraints.mood + request.constraints.mood}
            constraints = replace(constraints, mood=(*words.values(),))
        yield (
            subject,
            replace(
                resolved,
                query=query,
                constraints=constraints,
                diagnostics=replace(diagnostics, understood=", ".join(filter(None, labels))),
                is_mood_only=resolved.is_mood_only and not query.has_terms,
            ),
        )
    if len(errors) == len(context.subjects):
        raise errors[0]


def _rank_subject(index: Index, subject: Subject, resolved: ResolvedRequest) -> Iterator[_Ranking]:
    """Yield the rankings of `subject`: one for each artist that it lists, then its own."""
    phrases = subject.phrases if subject.lists_artists else ()
    artist_nos = [
        artist_no
        for artist_no in (list_named_artists(index, phrases, resolved.query) if phrases else ())
        if artist_no not in resolved.constraints.excluded_artist_nos
    ][:_MAX_LISTED_ARTISTS]
    own_share = (1 if subject.is_exclusive else _OWN_SONGS_SHARE) * bool(artist_nos)
    for artist_no in artist_nos:
        yield _rank_artist(index, resolved, artist_no, subject.share * own_share / len(artist_nos))
    if own_share < 1:
        [tracks] = generate_lists(index, [resolved])
        is_own_songs = bool(resolved.constraints.only_artist_nos)
        yield _Ranking(tracks, subject.share * (1 - own_share), is_own_songs)


def _rank_artist(index: Index, resolved: ResolvedRequest, artist_no: int, share: float) -> _Ranking:
    """Rank the songs of `artist_no`, without the filters of `resolved` if too few pass them."""
    # Few artists could fill a whole list, and trying would run the deepest retrieval.
    resolved = replace(resolved, track_count=ceil(share * resolved.track_count) + 1)
    constraints = replace(resolved.constraints, only_artist_nos=(artist_no,), avoided_artist_nos=())
    query = Query((Seed(artist_no=artist_no, matched_by="artist"),))
    [tracks] = generate_lists(index, [replace(resolved, query=query, constraints=constraints)])
    relaxed = replace(
        constraints, genre=None, years=None, mood=(), features=(), trending=False, avoided_themes=()
    )
    if len(tracks) < min(_MIN_OWN_SONGS, resolved.track_count) and relaxed != constraints:
        [others] = generate_lists(index, [replace(resolved, query=query, constraints=relaxed)])
        if len(others) > len(tracks):
            dropped = replace(constraints, exclude_artists=()).describe()
            labels = [label for label in dropped if label not in relaxed.describe()]
            note = f"Not applied to {others[0].artist}, as too few songs fit: {', '.join(labels)}."
            return _Ranking((*tracks, *others), share, True, (note,))
    notes = () if tracks else ("An artist that you added has no more songs that I can list.",)
    return _Ranking(tracks, share, True, notes)


def _interleave_rankings(
    rankings: Sequence[_Ranking], track_count: int, per_artist: int
) -> tuple[Track, ...]:
    """Select `track_count` distinct songs from `rankings`, by the Sainte-Laguë method."""
    own_artists = {track.artist for one in rankings if one.is_own_songs for track in one.tracks}
    queues = {number: iter(ranking.tracks) for number, ranking in enumerate(rankings)}
    seat_counts, artist_counts = Counter[int](), Counter[str]()
    selected: dict[str, Track] = {}
    while queues and len(selected) < track_count:
        number = max(queues, key=lambda key: rankings[key].share / (2 * seat_counts[key] + 1))
        track = next(queues[number], None)
        if track is None:
            del queues[number]
        elif track.song_key not in selected and (
            rankings[number].is_own_songs
            or not track.artist
            or (track.artist not in own_artists and artist_counts[track.artist] < per_artist)
        ):
            selected[track.song_key] = track
            seat_counts[number] += 1
            artist_counts[track.artist] += 1
    return tuple(selected.values())


def _describe_sides(sides: Sequence[ResolvedRequest], context: Context) -> str:
    """Return the request as it now stands. A condition on only some `sides` follows its own."""
    conditions = [side.constraints.describe() for side in sides]
    shared = [label for label in conditions[0] if all(label in labels for labels in conditions)]
    subjects = []
    for side, labels in zip(sides, conditions, strict=True):
        own = ", ".join(label for label in labels if label not in shared)
        subjects.append(side.diagnostics.understood + (f" ({own})" if own else ""))
    if len(sides) == 1 and context.subjects[0].is_exclusive and sides[0].query.given:
        subjects = [f"only {subjects[0]}"]
    disliked = format_names([*dict.fromkeys(map(str, context.dislikes))])
    parts = [" + ".join(dict.fromkeys(subjects)), *shared, disliked and f"not {disliked}"]
    return " · ".join(filter(None, parts))
