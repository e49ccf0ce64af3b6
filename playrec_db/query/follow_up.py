"""Applies a follow-up, such as `more like #3, but no drake`, to the context of the last list."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from statistics import median_high, median_low
from typing import TYPE_CHECKING, Any

from playrec_db.errors import PlayrecError
from playrec_db.query.constraints import ResolvedConstraints, get_coverage, resolve_constraints
from playrec_db.query.context import build_list_subject, build_subject, get_rank, get_tracks
from playrec_db.query.dates import get_track_years
from playrec_db.query.features import get_feature_values
from playrec_db.query.follow_up_parser import Cue, FollowUp, parse_follow_up, remove_periods
from playrec_db.query.match import fetch_tracks, match_tracks
from playrec_db.query.moods import NAMED_MOODS
from playrec_db.query.parse import MAX_TRACK_COUNT, parse_years
from playrec_db.query.resolve import build_not_understood_error
from playrec_db.query.seeds import Query
from playrec_db.query.text.phrases import ResolvedInput, resolve_phrases
from playrec_db.storage.index import Index
from playrec_db.types import (
    MAX_CONTEXT_SEEDS,
    MAX_CONTEXT_SUBJECTS,
    MAX_YEAR,
    MIN_YEAR,
    Answer,
    Constraints,
    Context,
    FeatureRange,
    Listener,
    Request,
    RequestKind,
    Subject,
    Track,
)

if TYPE_CHECKING:
    from playrec_db.query.text.mentions import Mention

# The share of the next list that an addition takes. The earlier subjects divide the rest.
_ADDED_SHARE = 0.7
# A subject whose share has decayed below this is dropped.
_MIN_SHARE = 0.05
# A message with more lines is a list of seeds, and so a new request.
_MAX_LINES = 12
# The minimum distance of a relative bound from the previous list's median, in its own unit.
_STEPS = {"year": 1, "tempo": 5, "duration": 10}
# A tempo alone is often measured at half or double the perceived one, so a mood supports it.
_TEMPO_MOODS = {1: ("energy",), -1: ("-energy",)}
_PERIOD_AFFIXES = re.compile(r"\b(?:from|in|the|please)\b", re.IGNORECASE)
_COMPARATIVE = re.compile(r"(?:something |a bit |a little |even )?\w+er(?: please)?", re.I)


def revise_context(index: Index, previous: Context, request: Request) -> Context | Answer | None:
    """Apply `request`, whose files have been read, to `previous`.

    Returns the context of the next list, an Answer to a `why`, or None for a new subject.
    """
    [seed_input] = request.inputs
    previous = replace(previous, notes=(), next_n=None)
    if len(seed_input.phrases) > _MAX_LINES:
        return None
    text = "\n".join(seed_input.phrases)
    follow_up = parse_follow_up(text)
    if follow_up.remainder != text and (follow_up.remainder or follow_up.reduced):
        # The cue may be part of a name, as in "No More Tears".
        follow_up = parse_follow_up(text, [*_find_names(index, seed_input.phrases)])
    if follow_up.questioned:
        return _explain_tracks(index, previous, follow_up)

    subject = replace(build_subject(seed_input), phrases=tuple(follow_up.remainder.splitlines()))
    if follow_up.cue is Cue.RESTART and not _resolve_text(index, follow_up.remainder).understood:
        follow_up.cue = Cue.REFINE
    context = _apply_remainder(index, previous, follow_up, subject)
    if context is None:
        return None
    if liked := get_tracks(previous, follow_up.liked):
        context = _add_subject(index, context, build_list_subject(liked))
    dislikes = [track.reference for track in get_tracks(previous, follow_up.disliked)]
    context = replace(context, dislikes=(*context.dislikes, *dislikes)[-MAX_CONTEXT_SEEDS:])
    for words in follow_up.reduced:
        context = _reduce_words(index, context, words)
    for attribute, direction in follow_up.directions.items():
        context = _shift_attribute(index, context, attribute, direction)
    # An invalid option raises here, since answering skips a name that the catalog lacks.
    resolve_constraints(index, replace(request, among=None), Listener())
    context = _override_constraints(index, context, request.constraints)
    n = context.n if request.n is None else request.n
    if isinstance(n, str) and "%" in n:
        n = len(previous.tracks) or None
    return replace(context, n=n, next_n=follow_up.track_count if request.n is None else None)


def list_named_artists(index: Index, phrases: Sequence[str], query: Query) -> list[int]:
    """Return the artist_no of each artist that `phrases` name, and their `query` has as a seed."""
    seed_nos = {seed.artist_no for seed in query.given if seed.song_no is None}
    mentions = _find_names(index, phrases).values() if seed_nos else ()
    named_nos = dict.fromkeys(seed.artist_no for mention in mentions for seed in mention.seeds)
    return [number for number in named_nos if number is not None and number in seed_nos]


def _find_names(index: Index, phrases: Sequence[str]) -> "dict[str, Mention]":
    """Return the songs, albums and artists of `index` in `phrases`, by their typed text."""
    # Slow to import, and a command with only links or files does not need it.
    from playrec_db.query.text.mentions import find_mentions

    return {
        phrase[mention.start : mention.end]: mention
        for phrase, mentions in zip(phrases, find_mentions(index, phrases), strict=True)
        for mention in mentions
        if mention.kind != "unknown"
    }


def _resolve_text(index: Index, text: str, has_seeds: bool = False) -> ResolvedInput:
    return resolve_phrases(index, text.splitlines(), ResolvedConstraints(), has_seeds)


def _apply_remainder(
    index: Index, context: Context, follow_up: FollowUp, subject: Subject
) -> Context | None:
    """Apply `subject`, which is the rest of `follow_up`, to `context`; None starts afresh."""
    cue, text = follow_up.cue, follow_up.remainder
    if subject.tracks or subject.links or subject.title:
        is_added = cue is Cue.ADD and not follow_up.is_similarity
        return _add_subject(index, context, subject) if is_added else None
    if not text:
        return context
    if cue in (Cue.NONE, Cue.REFINE, Cue.RESTRICT) and get_coverage(index).has_years:
        # A period alone filters, even where so few songs have a year that text makes it a theme.
        with suppress(PlayrecError):
            years = parse_years(_PERIOD_AFFIXES.sub("", text))
            if cue is not Cue.NONE or not text.isdecimal():
                return _override_constraints(index, context, Constraints(years=years))
    if cue in (Cue.ADD, Cue.REFINE, Cue.RESTRICT) and text.lower() in NAMED_MOODS:
        return _override_constraints(index, context, Constraints(mood=(text.lower(),)))
    if cue is Cue.NONE and (not remove_periods(text) or _COMPARATIVE.fullmatch(text)):
        # Such as "90s" or "sadder", but not "summer".
        constraints = _resolve_text(index, text, has_seeds=True).constraints
        cue = Cue.REFINE if constraints.mood or not remove_periods(text) else cue
    resolved = _resolve_text(index, text, has_seeds=cue not in (Cue.NONE, Cue.RESTART))
    has_terms, constraints = resolved.query.has_terms, resolved.constraints
    if cue is Cue.RESTART or (cue is Cue.NONE and (has_terms or constraints.genre)):
        return None
    if resolved.unmatched and not (has_terms or constraints.describe()):
        if cue is Cue.NONE:
            return None
        if not (follow_up.liked or follow_up.disliked or follow_up.directions or follow_up.reduced):
            raise build_not_understood_error(index, resolved)
    if resolved.track_count is not None:
        context = replace(context, n=resolved.track_count)

    # The typical artists of a genre are seeds too, but the message does not name them.
    has_names = any(seed.song_no is not None for seed in resolved.query.given) or bool(
        list_named_artists(index, subject.phrases, resolved.query)
    )
    # "Upbeat" and "90s" resolve to a theme too, but "upbeat country" resolves to two.
    condition_count = bool(constraints.mood) + bool(constraints.years or constraints.features)
    has_topic = bool(constraints.genre) or (
        has_terms and len(resolved.understood) > condition_count
    )
    if has_names or (has_topic and cue is Cue.ADD):
        subject = replace(subject, lists_artists=not follow_up.is_similarity)
        context = _add_subject(index, context, subject, resolved)
        if cue is Cue.RESTRICT:
            context = replace(context, subjects=(replace(subject, is_exclusive=True),))
        return _apply_exclusions(index, context, resolved)
    if has_topic and cue is Cue.RESTRICT and not constraints.genre and not constraints.years:
        # No filter can enforce the theme, so it replaces the seeds.
        context = replace(context, subjects=(subject,), qualifier="")
    elif has_topic:
        context = replace(context, qualifier=text)
    notes = [f"“{words[:80]}” was not understood." for words in resolved.unmatched]
    context = replace(context, notes=(*resolved.notes, *notes))
    return _apply_exclusions(index, _override_constraints(index, context, constraints), resolved)


def _add_subject(
    index: Index, context: Context, subject: Subject, resolved: ResolvedInput | None = None
) -> Context:
    """Put `subject`, whose text gave `resolved`, ahead of the subjects of `context`."""
    # The conditions in the latest text now apply to every subject, but its genre does not.
    latest = context.subjects[0]
    constraints = context.constraints
    if latest.phrases and latest.kind is RequestKind.RECOMMEND:
        typed = resolve_phrases(index, latest.phrases, ResolvedConstraints()).constraints
        constraints = _merge_constraints(constraints, _drop_ids(replace(typed, genre=None)))
        context = _add_avoided_themes(context, typed.avoided_themes)
    if resolved:
        own, labels = resolved.constraints, resolved.understood
        own_features = {bounds.feature for bounds in own.features}
        constraints = replace(
            constraints,
            genre=None,
            years=None if own.years else constraints.years,
            mood=() if own.mood else constraints.mood,
            features=tuple(one for one in constraints.features if one.feature not in own_features),
            exclude_artists=tuple(one for one in constraints.exclude_artists if one not in labels),
        )
        themes = tuple(theme for theme in context.avoided_themes if theme not in labels)
        context = replace(context, qualifier="", avoided_themes=themes)
    earlier = [
        replace(one, share=one.share * (1 - _ADDED_SHARE), lists_artists=one.is_exclusive)
        for one in context.subjects
    ]
    kept = [one for one in earlier if one.share >= _MIN_SHARE] or earlier
    subjects = (replace(subject, share=_ADDED_SHARE), *kept)[:MAX_CONTEXT_SUBJECTS]
    return replace(context, subjects=subjects, constraints=constraints)


def _apply_exclusions(index: Index, context: Context, resolved: ResolvedInput) -> Context:
    """Add the artists, themes and songs that `resolved` negates to `context`."""
    excluded = Constraints(exclude_artists=resolved.constraints.exclude_artists)
    track_nos = [
        seed.track_no
        for seed in resolved.query.seeds
        if not seed.weight and seed.track_no is not None
    ]
    songs = [track.reference for track in fetch_tracks(index, track_nos)] if track_nos else []
    return replace(
        _add_avoided_themes(context, resolved.constraints.avoided_themes),
        constraints=_merge_constraints(excluded, context.constraints),
        dislikes=(*context.dislikes, *songs),
    )


def _add_avoided_themes(context: Context, themes: Sequence[str]) -> Context:
    merged = tuple(dict.fromkeys((*context.avoided_themes, *themes)))
    return replace(context, avoided_themes=merged[-MAX_CONTEXT_SUBJECTS:])


def _reduce_words(index: Index, context: Context, words: str) -> Context:
    """Negate `words`, such as the `sad` of `less sad`, and remove them from earlier text."""
    resolved = _resolve_text(index, f"not {words}", has_seeds=True)
    is_negated = resolved.constraints.mood or resolved.constraints.exclude_artists
    # "Not sad" may only avoid a theme, but "less sad" reverses the mood.
    if not is_negated and (mood := _resolve_text(index, words, has_seeds=True).constraints.mood):
        opposite = tuple(f"-{word}".removeprefix("--") for word in mood)
        resolved = ResolvedInput(resolved.query, ResolvedConstraints(mood=opposite))
    if not (resolved.constraints.describe() or resolved.understood):
        raise build_not_understood_error(index, replace(resolved, unmatched=(words,)))
    pattern = re.compile(rf"(?<!\w){re.escape(words)}(?!\w)", re.IGNORECASE)
    # An excluded artist stays a seed, for songs by others like them.
    if not resolved.constraints.exclude_artists:
        context = _edit_phrases(index, context, lambda phrase: pattern.sub("", phrase).strip())
    context = _override_constraints(index, context, resolved.constraints)
    return _apply_exclusions(index, context, resolved)


def _shift_attribute(index: Index, context: Context, attribute: str, direction: int) -> Context:
    """Bound `attribute` above (`direction` 1) or below (-1) its median in the previous list."""
    page = [track.reference for track in context.tracks[context.page_start :]]
    if attribute == "length":
        return replace(context, n=min(max(round(len(page) * 2.0**direction), 1), MAX_TRACK_COUNT))
    track_nos = Query(tuple(match_tracks(index, page))).track_nos
    column = (
        get_track_years(index).years
        if attribute == "year"
        else get_feature_values(index, attribute)
    )
    # An unknown value is -1 or NaN.
    values = [value for value in column[track_nos].tolist() if value > 0]
    mood = _TEMPO_MOODS[direction] if attribute == "tempo" else ()
    if not values:
        raise PlayrecError(
            f"The catalog has no {attribute} for the previous list's songs, so there is nothing "
            "to compare with: name a decade, a mood or a song instead."
        )
    median = median_low(values) if direction > 0 else median_high(values)
    bound = max(round(median) + direction * _STEPS[attribute], 0)
    if attribute == "year":
        shifted = Constraints(years=(bound, MAX_YEAR) if direction > 0 else (MIN_YEAR, bound))
    else:
        bounds = (bound, None) if direction > 0 else (None, bound)
        shifted = Constraints(features=(FeatureRange(attribute, *bounds),), mood=mood)
    return _override_constraints(index, context, shifted)


def _override_constraints(index: Index, context: Context, later: Constraints) -> Context:
    """Return `context` with each condition of `later` replacing the earlier one of its kind."""
    if later.years:
        # A decade in earlier text is also a theme, which would pull against the new years.
        context = _edit_phrases(index, context, remove_periods)
    return replace(context, constraints=_merge_constraints(_drop_ids(later), context.constraints))


def _merge_constraints(later: Constraints, earlier: Constraints) -> Constraints:
    """Return `earlier` with the values that `later` sets. Excluded artists accumulate."""
    default = Constraints()
    changes: dict[str, Any] = {
        name: value for name, value in vars(later).items() if value != getattr(default, name)
    }
    ranges = {bounds.feature: bounds for bounds in (*earlier.features, *later.features)}
    artists = tuple(dict.fromkeys(earlier.exclude_artists + later.exclude_artists))
    changes |= {"features": (*ranges.values(),), "exclude_artists": artists[-MAX_CONTEXT_SEEDS:]}
    return replace(earlier, **changes)


def _drop_ids(constraints: Constraints) -> Constraints:
    """Return the fields of `constraints` that are names, and so survive a training."""
    return Constraints(**{one.name: getattr(constraints, one.name) for one in fields(Constraints)})


def _edit_phrases(index: Index, context: Context, edit: Callable[[str], str]) -> Context:
    """Apply `edit` to the text of `context`. The previous list replaces a subject left empty."""
    subjects = []
    for subject in context.subjects:
        phrases = tuple(filter(None, map(edit, subject.phrases)))
        if phrases != subject.phrases and subject.kind is not RequestKind.SIMILAR:
            resolved = _resolve_text(index, "\n".join(phrases))
            if resolved.query.has_terms or subject.tracks or subject.links:
                subject = replace(subject, phrases=phrases, kind=RequestKind.RECOMMEND)
            else:
                subject = replace(build_list_subject(context.tracks), share=subject.share)
        subjects.append(subject)
    return replace(context, subjects=tuple(subjects), qualifier=edit(context.qualifier))


def _explain_tracks(index: Index, context: Context, follow_up: FollowUp) -> Answer:
    """Return the tracks that `follow_up` asks about, each explained in a note."""
    ranks = [*dict.fromkeys(get_rank(context, one) for one in follow_up.questioned)]
    tracks = get_tracks(context, follow_up.questioned)
    notes = tuple(_explain_track(index, *pair) for pair in zip(ranks, tracks, strict=True))
    understood = "why " + ", ".join(f"#{rank}" for rank in ranks)
    return Answer(tuple(tracks), understood=understood, notes=notes, context=context)


def _explain_track(index: Index, rank: int, track: Track) -> str:
    """Return the reason of `track`, which has `rank`, and what else `index` knows of it."""
    reason = track.reason or "it goes with the songs that the list was made from"
    sentence = f"#{rank} is {track}: {reason}."
    [seed] = match_tracks(index, [track.reference])
    if seed.track_no is None:
        return sentence
    years, tempo = get_track_years(index), get_feature_values(index, "tempo")[seed.track_no]
    year = years.years[seed.track_no]
    popularity = fetch_tracks(index, [seed.track_no])[0].reason
    details = [
        f"from {year}" if year > 0 and not years.is_estimate[seed.track_no] else "",
        f"at {tempo:.0f} bpm" if tempo > 0 else "",
        "" if popularity == track.reason else f"{popularity} overall",
    ]
    summary = ", ".join(filter(None, details))
    return f"{sentence} The song is {summary}." if summary else sentence
