"""The pipeline's first stage: turns a `Request` into a `ResolvedRequest`, in which all is ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from playrec_db.errors import NotUnderstoodError, PlayrecError
from playrec_db.query.constraints import Preferences, ResolvedConstraints, resolve_constraints
from playrec_db.query.match import fetch_tracks, match_playlists, match_titles
from playrec_db.query.parse import parse_track_count
from playrec_db.query.search import suggest_corrections
from playrec_db.query.seeds import Query
from playrec_db.query.text.budget import OPTION_BUDGET, REQUEST_BUDGET
from playrec_db.query.text.phrases import ResolvedInput, resolve_mood, resolve_phrases, resolve_song
from playrec_db.storage.index import Index
from playrec_db.types import Answer, Listener, Playlist, Request, RequestKind, SeedInput, TrackRef

_MAX_NAMES_SHOWN = 4
_POPULAR_SONGS = "the most popular songs"
_NO_SEEDS_NOTE = "There was nothing to go on, so these are the catalog's most popular songs."


@dataclass(frozen=True, slots=True)
class ResolvedRequest:
    """All that the later stages need. Only `diagnostics` and `sides` hold display text."""

    request: Request
    # The seeds to score. They may be the listener's likes, or the terms of a genre.
    query: Query
    constraints: ResolvedConstraints
    preferences: Preferences
    track_count: int
    # The answer without its tracks.
    diagnostics: Answer
    # A blend's sides or a path's ends.
    sides: tuple[ResolvedInput, ...] = ()
    # With no seeds, the mood selects the candidates. Otherwise it only boosts them.
    is_mood_only: bool = False
    # The indexes in `among` of the seeds that are in it.
    library_rows: tuple[int, ...] = ()


def resolve_request(index: Index, request: Request, listener: Listener) -> ResolvedRequest:
    """Resolve `request`, whose files and links have been read, for `listener`."""
    options, preferences = resolve_constraints(index, request, listener)
    budget = REQUEST_BUDGET // max(sum(bool(one.phrases) for one in request.inputs), 1)
    sides: list[ResolvedInput] = []
    for seed_input in request.inputs:
        constraints = sides[-1].constraints if sides else options
        sides.append(resolve_input(index, request.kind, seed_input, constraints, budget))
    merged = sum(sides[1:], sides[0])
    notes = [note for seed_input in request.inputs for note in seed_input.playlist.notes]
    notes += merged.notes
    if merged.skipped_count:
        notes.append(
            f"The text is too long to interpret, so {merged.skipped_count:,} of its lines were "
            "skipped: write songs as Artist - Title, or put them in a file."
        )
    resolved = _build_request(request, merged, preferences, len(merged.query.given), notes)

    if request.kind is RequestKind.BLEND:
        return _resolve_blend(resolved, sides)
    if request.kind is RequestKind.PATH:
        return _resolve_path(index, resolved, sides)
    if options.library is not None:
        resolved = replace(resolved, library_rows=options.library.find_rows(request.inputs))
    if resolved.library_rows and not merged.query.has_terms:
        names = [str(request.among[row]) for row in resolved.library_rows if request.among]
        return replace(
            resolved, diagnostics=replace(resolved.diagnostics, understood=format_names(names))
        )
    if not (merged.query.has_terms or merged.query.has_audio or request.method == "popular"):
        resolved = _resolve_without_seeds(index, resolved, merged, options)
    return resolved if resolved.is_mood_only else _apply_default_seeds(index, resolved)


def resolve_playlists(
    index: Index,
    request: Request,
    playlists: Sequence[Playlist],
    constraints: ResolvedConstraints,
    preferences: Preferences,
) -> Iterator[ResolvedRequest]:
    """Yield `request` with each of `playlists` as its seeds. One that matches nothing is kept."""
    for playlist, query in zip(playlists, match_playlists(index, playlists), strict=True):
        matched = _describe_playlist(index, playlist, query, constraints)
        notes = [*playlist.notes, *([] if matched.understood else [_NO_SEEDS_NOTE])]
        resolved = _build_request(request, matched, preferences, len(query.given) or 1, notes)
        yield _apply_default_seeds(index, resolved)


def resolve_input(
    index: Index,
    kind: RequestKind,
    seed_input: SeedInput,
    constraints: ResolvedConstraints,
    budget: int = REQUEST_BUDGET,
) -> ResolvedInput:
    """Resolve the tracks of `seed_input`, and its phrases within `budget` cost units."""
    playlist, phrases = seed_input.playlist, seed_input.phrases
    [query] = match_playlists(index, [playlist])
    resolved = _describe_playlist(index, playlist, query, constraints)
    if kind in (RequestKind.SIMILAR, RequestKind.PATH):
        if len(phrases) + len(playlist.tracks) != 1:
            raise PlayrecError("Name one song, by its name or its link; recommend takes several.")
        if phrases:
            song = resolve_song(index, phrases[0], requires_song=kind is RequestKind.PATH)
            return replace(song, constraints=constraints)
    if kind is RequestKind.MOOD:
        return resolved + resolve_mood(index, phrases, constraints, budget=budget)
    if phrases:
        resolved += resolve_phrases(index, phrases, constraints, query.has_terms, budget=budget)
    if constraints.mood:
        mood, has_seeds = " ".join(constraints.mood), resolved.query.has_terms
        resolved += resolve_mood(index, [mood], resolved.constraints, has_seeds, OPTION_BUDGET)
    return resolved


def format_names(names: Sequence[str]) -> str:
    """Join the first few of `names`, and count the rest."""
    hidden_count = len(names) - _MAX_NAMES_SHOWN
    suffix = f" and {hidden_count:,} more" if hidden_count > 0 else ""
    return ", ".join(names[:_MAX_NAMES_SHOWN]) + suffix


def build_not_understood_error(index: Index, resolved: ResolvedInput) -> NotUnderstoodError:
    """Return the error for `resolved`, which has no usable seed, with suggested corrections."""
    if not resolved.unmatched:
        return NotUnderstoodError(
            "Give a song, an artist, a playlist's link or file, or words such as rainy sunday."
        )
    suggestions = resolved.alternatives or suggest_corrections(index, resolved.unmatched[0])
    advice = (
        "did you mean " + " or ".join(f"“{suggestion}”" for suggestion in suggestions) + "?"
        if suggestions
        else "check the spelling, or try a song, an artist or a few other words."
    )
    names = format_names([f"“{text[:80]}”" for text in resolved.unmatched])
    return NotUnderstoodError(f"Nothing in the catalog matches {names}: {advice}", suggestions)


def _build_request(
    request: Request,
    resolved: ResolvedInput,
    preferences: Preferences,
    seed_count: int,
    notes: Sequence[str],
) -> ResolvedRequest:
    diagnostics = Answer(
        tracks=(),
        seeds=resolved.query.counts,
        understood=format_names(resolved.understood),
        unmatched=resolved.unmatched,
        alternatives=resolved.alternatives if len(request.inputs) == 1 else (),
        notes=tuple(dict.fromkeys(notes)),
    )
    n = resolved.track_count if request.n is None else request.n
    track_count = parse_track_count(n, seed_count)
    return ResolvedRequest(
        request, resolved.query, resolved.constraints, preferences, track_count, diagnostics
    )


def _resolve_without_seeds(
    index: Index, resolved: ResolvedRequest, seeds: ResolvedInput, options: ResolvedConstraints
) -> ResolvedRequest:
    """Fall back on the mood, the listener's likes or the constraints alone; else raise."""
    constraints, likes = resolved.constraints, resolved.preferences.likes
    # Text that was not understood must not be answered as if the request had none.
    if seeds.unmatched and constraints == options:
        raise build_not_understood_error(index, seeds)
    if constraints.mood and (resolved.request.kind is RequestKind.MOOD or not likes.has_terms):
        return replace(resolved, is_mood_only=True)
    if likes.has_terms and not constraints.genre:
        return replace(
            resolved,
            query=resolved.query + likes,
            preferences=Preferences(),
            diagnostics=replace(resolved.diagnostics, understood="your likes"),
        )
    if not seeds.understood and not constraints.describe():
        raise build_not_understood_error(index, seeds)
    return resolved


def _apply_default_seeds(index: Index, resolved: ResolvedRequest) -> ResolvedRequest:
    """Seed a request that has no terms with its genre, if any, and label it as popular songs."""
    query, genre, diagnostics = resolved.query, resolved.constraints.genre, resolved.diagnostics
    if genre and not query.has_terms:
        query += Query(tuple(match_titles(index, [genre])[0]))
    diagnostics = replace(diagnostics, understood=diagnostics.understood or _POPULAR_SONGS)
    return replace(resolved, query=query, diagnostics=diagnostics)


def _resolve_blend(resolved: ResolvedRequest, sides: Sequence[ResolvedInput]) -> ResolvedRequest:
    """Keep those of `sides` that have terms. The listener's likes boost nothing in a blend."""
    usable_sides = tuple(side for side in sides if side.query.has_terms)
    if len(usable_sides) < 2:
        raise PlayrecError(
            "A blend needs two playlists with songs or artists that the catalog knows: try others."
        )
    notes = resolved.diagnostics.notes
    if empty_count := len(sides) - len(usable_sides):
        notes += (f"{empty_count} of the playlists had nothing to go on.",)
    understood = " + ".join(format_names(side.understood) for side in usable_sides)
    diagnostics = replace(resolved.diagnostics, understood=understood, notes=notes)
    return replace(resolved, sides=usable_sides, preferences=Preferences(), diagnostics=diagnostics)


def _resolve_path(
    index: Index, resolved: ResolvedRequest, ends: Sequence[ResolvedInput]
) -> ResolvedRequest:
    for end in ends:
        if not end.query.has_terms:
            raise build_not_understood_error(index, end)
    return replace(resolved, sides=tuple(ends), preferences=Preferences())


def _describe_playlist(
    index: Index, playlist: Playlist, query: Query, constraints: ResolvedConstraints
) -> ResolvedInput:
    """Return `query`, which is the match of `playlist`, with its diagnostics."""
    pairs = list(zip(playlist.tracks, query.seeds, strict=False))
    usable = [track for track, seed in pairs if seed.matched_by != "nothing" or seed.features]
    unmatched = [str(track) for track, seed in pairs if seed.matched_by == "nothing"]
    understood = []
    if len(usable) > 1:
        understood.append(f"{len(usable):,} songs")
    elif usable:
        understood.append(_format_single_seed(index, usable[0], query))
    if playlist.title and (usable or query.has_terms):
        understood = [" of ".join([*understood, f"“{playlist.title}”"])]
    elif playlist.title and not playlist.tracks:
        unmatched.append(playlist.title)
    return ResolvedInput(
        query, constraints, understood=tuple(understood), unmatched=tuple(dict.fromkeys(unmatched))
    )


def _format_single_seed(index: Index, track: TrackRef, query: Query) -> str:
    """Return the catalog's name for the one song of `query`, or else the name in `track`."""
    if not len(query.track_nos):
        return str(track)
    return str(fetch_tracks(index, query.track_nos[:1].tolist())[0])
