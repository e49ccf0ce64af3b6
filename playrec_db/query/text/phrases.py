"""Resolves typed phrases to seeds and constraints. This is the entry point of the text parser."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import msgspec

from playrec_db.errors import NotUnderstoodError
from playrec_db.query.constraints import ResolvedConstraints
from playrec_db.query.match import match_tracks
from playrec_db.query.moods import UnknownMoodError, normalize_mood_words
from playrec_db.query.search import search_songs, suggest_corrections
from playrec_db.query.seeds import Query, Seed
from playrec_db.query.text.budget import REQUEST_BUDGET
from playrec_db.query.text.candidates import (
    Candidate,
    format_missing_song,
    get_close_alternatives,
    rank_entities,
)
from playrec_db.query.text.resolved_input import ResolvedInput as ResolvedInput
from playrec_db.query.text.tokens import Role, normalize_text, tokenize
from playrec_db.storage.index import Index
from playrec_db.storage.queries import to_json
from playrec_db.types import TrackRef

MAX_ALTERNATIVES = 4
_THEME_ROLES = {Role.GENRE, Role.MOOD, Role.YEARS}
_REQUEST_ROLES = {Role.CHAT, Role.CONTRAST, Role.NEGATION, Role.NOUN, Role.SIMILARITY}
_UNMATCHED_SEED = Seed(matched_by="nothing")


def resolve_phrases(
    index: Index,
    phrases: Sequence[str],
    constraints: ResolvedConstraints,
    has_seeds: bool = False,
    is_mood: bool = False,
    budget: int = REQUEST_BUDGET,
) -> ResolvedInput:
    """Resolve `phrases`, adding to `constraints`. Past `budget`, only `Artist - Title` matches.

    `has_seeds` says that the phrases qualify a playlist; `is_mood`, that they name no song.
    """
    # Slow to import, and a command with only links or files does not need it.
    from playrec_db.query.text.interpreter import interpret_phrases

    strict_seeds = _match_strictly(index, phrases)
    song_names = _fetch_song_names(index, strict_seeds)
    results = [
        _convert_strict_match(phrase, seed, song_names)
        for phrase, seed in zip(phrases, strict_seeds, strict=True)
    ]
    pending = [position for position, seed in enumerate(strict_seeds) if seed.song_no is None]
    texts = [normalize_text(phrases[position]) for position in pending]
    interpretations = interpret_phrases(index, texts, has_seeds, len(phrases) > 1, is_mood, budget)
    song_lines = [text for text in texts[: len(interpretations)] if _is_song_line(text)]
    candidates = dict(zip(song_lines, rank_entities(index, song_lines, budget), strict=True))
    for position, text, interpretation in zip(pending, texts, interpretations, strict=False):
        results[position] = (
            _select_song_line_result(results[position], interpretation, candidates[text])
            if text in candidates
            else _select_result(results[position], interpretation)
        )

    alternatives = [
        "; ".join([*phrases[:position], alternative, *phrases[position + 1 :]])
        for position, result in enumerate(results if len(phrases) <= MAX_ALTERNATIVES else [])
        for alternative in result.alternatives
    ]
    added = reduce(
        ResolvedConstraints.merge, (one.constraints for one in results), ResolvedConstraints()
    )
    skipped = pending[len(interpretations) :]
    merged = ResolvedInput(
        Query(tuple(seed for result in results for seed in result.query.seeds)),
        constraints.merge(added),
        next((result.track_count for result in results if result.track_count is not None), None),
        tuple(dict.fromkeys(text for result in results for text in result.understood)),
        tuple(dict.fromkeys(text for result in results for text in result.unmatched)),
        tuple(alternatives[:MAX_ALTERNATIVES]),
        sum(strict_seeds[position].matched_by == "nothing" for position in skipped),
        tuple(dict.fromkeys(note for result in results for note in result.notes)),
    )
    has_artists = has_seeds or any(kind != "word" for kind, _ in merged.query.terms)
    # An occasion alone, as in "amapiano for a friday night", would give unrelated music.
    if any(result.has_unknown_genre for result in results) and not (has_artists or added.genre):
        advice = " or ".join(f"“{alternative}”" for alternative in merged.alternatives)
        message = f"{' '.join(merged.notes)} Try {advice or 'another genre'}."
        raise NotUnderstoodError(message, merged.alternatives)
    if has_seeds or merged.query.has_terms or added.genre or not merged.query.given:
        return merged
    # "Xqz but no rap" is not understood, though its exclusion is.
    return merged if added.years or added.mood else replace(merged, constraints=constraints)


def resolve_mood(
    index: Index,
    phrases: Sequence[str],
    constraints: ResolvedConstraints,
    has_seeds: bool = False,
    budget: int = REQUEST_BUDGET,
) -> ResolvedInput:
    """Resolve `phrases` as mood words or, if any word is not one, as free text."""
    try:
        return ResolvedInput(Query(), replace(constraints, mood=normalize_mood_words(phrases)))
    except UnknownMoodError:
        resolved = resolve_phrases(
            index, phrases, replace(constraints, mood=()), has_seeds, is_mood=True, budget=budget
        )
        if resolved.unmatched or not (resolved.query.has_terms or resolved.constraints.mood):
            raise
        return resolved


def resolve_song(index: Index, phrase: str, requires_song: bool = False) -> ResolvedInput:
    """Resolve `phrase` to one seed: a song or, unless `requires_song`, an artist."""
    [strict_seed] = _match_strictly(index, [phrase])
    if strict_seed.song_no is not None:
        return _convert_strict_match(phrase, strict_seed, _fetch_song_names(index, [strict_seed]))
    [candidates] = rank_entities(index, [phrase])
    entities = [candidate for candidate in candidates if candidate.kind != "theme"]
    best = entities[0] if entities else None
    may_be_partial_title = not best or (
        best.kind == "artist" and (best.cut == "space" or (requires_song and not best.rest))
    )
    if may_be_partial_title and " - " not in phrase:
        for name in map(str, search_songs(index, phrase, 1)):
            [seed] = _match_strictly(index, [name])
            if seed.song_no is not None:
                return ResolvedInput(Query((seed,)), understood=(name,))
    if best and (strict_seed.artist_no is None or not best.is_artist_first):
        songs = [str(one) for one in get_close_alternatives(best, entities) if one.kind == "song"]
        return ResolvedInput(
            Query((_build_seed(best, strict_seed),)),
            understood=(_format_entity(best),),
            alternatives=tuple(songs[:MAX_ALTERNATIVES]),
        )
    if strict_seed.artist_no is not None:
        return _convert_strict_match(phrase, strict_seed, {})
    suggestions = suggest_corrections(index, phrase, songs_only=True)
    advice = f"did you mean “{suggestions[0]}”?" if suggestions else "check the spelling."
    raise NotUnderstoodError(f"The catalog has no song “{phrase[:80]}”: {advice}", suggestions)


def _match_strictly(index: Index, phrases: Sequence[str]) -> list[Seed]:
    """Match those of `phrases` that are a URI or `Artist - Title`, as rows of a file are."""
    tracks = [TrackRef.parse(phrase) for phrase in phrases]
    seeds = iter(match_tracks(index, [track for track in tracks if track.artists or track.uri]))
    return [next(seeds) if track.artists or track.uri else _UNMATCHED_SEED for track in tracks]


def _fetch_song_names(index: Index, seeds: Sequence[Seed]) -> dict[int, str]:
    song_nos = [seed.song_no for seed in seeds if seed.song_no is not None]
    if not song_nos:
        return {}
    return dict(index.fetch_rows("queries/text/song_names", song_nos=to_json(song_nos)))


def _is_song_line(text: str) -> bool:
    """Return whether `text` is `Artist - Title`, with no word that makes it a request."""
    head, dash, tail = text.partition(" - ")
    if not dash:
        return False
    head_tokens, tail_tokens = tokenize(head), tokenize(tail)
    return (
        not all(token.role in _THEME_ROLES for token in head_tokens + tail_tokens)
        and not any(token.role in (Role.SIMILARITY, Role.NOUN) for token in head_tokens)
        and not any(
            token.role in _REQUEST_ROLES and token.text.islower()
            for token in head_tokens + tail_tokens
        )
    )


def _select_song_line_result(
    strict: ResolvedInput, interpretation: ResolvedInput, candidates: Sequence[Candidate]
) -> ResolvedInput:
    """Return the song or artist of `candidates` for a whole line, or else `strict`.

    A part of the title must not become another song or a theme. So `interpretation` counts only
    if it finds a list of names, which starts with a song.
    """
    [strict_seed], names = strict.query.seeds, interpretation.query.given
    best = next((candidate for candidate in candidates if candidate.cut == "dash"), None)
    is_list = (
        len(names) == len(interpretation.understood) > 1
        and names[0].song_no is not None
        and not interpretation.unmatched
    )
    if is_list:
        return interpretation
    if best and (best.kind == "song" or strict_seed.artist_no in (None, best.artist_no)):
        return ResolvedInput(
            Query((_build_seed(best, strict_seed),)), understood=(_format_entity(best),)
        )
    return strict


def _select_result(strict: ResolvedInput, interpretation: ResolvedInput) -> ResolvedInput:
    """Return `interpretation`, unless it adds nothing to the artist that `strict` matched."""
    [strict_seed] = strict.query.seeds
    if strict_seed.artist_no is None:
        return interpretation
    terms = interpretation.query.terms
    is_partial = terms == strict.query.terms and interpretation.unmatched
    has_name = any(kind != "word" for kind, _ in terms)
    if (is_partial or not has_name) and interpretation.constraints == ResolvedConstraints():
        return strict
    # `strict_seed` has the keys that exclude the song if the catalog spells it differently.
    seeds = (
        strict_seed
        if (seed.matched_by, seed.artist_no) == ("artist", strict_seed.artist_no)
        else seed
        for seed in interpretation.query.seeds
    )
    return replace(interpretation, query=Query(tuple(seeds)))


def _convert_strict_match(phrase: str, seed: Seed, song_names: dict[int, str]) -> ResolvedInput:
    if seed.matched_by == "nothing":
        return ResolvedInput(Query((seed,)), unmatched=(phrase,))
    if seed.song_no is not None:
        return ResolvedInput(Query((seed,)), understood=(song_names[seed.song_no],))
    track = TrackRef.parse(phrase)
    label = format_missing_song(track.artists[0], track.title)
    return ResolvedInput(Query((seed,)), understood=(label,))


def _build_seed(entity: Candidate, strict_seed: Seed) -> Seed:
    if entity.kind == "song":
        return Seed(entity.song_no, entity.song_no, entity.artist_no, matched_by="name")
    # `strict_seed` has the keys that exclude the song if the catalog spells it differently.
    return msgspec.structs.replace(strict_seed, artist_no=entity.artist_no, matched_by="artist")


def _format_entity(entity: Candidate) -> str:
    is_song_missing = entity.rest and entity.cut != "space"
    return format_missing_song(str(entity), entity.rest) if is_song_missing else str(entity)
