"""Converts between a `Request` and the `Context` that an answer keeps of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from playrec_db.errors import PlayrecError
from playrec_db.query.follow_up_parser import Reference, requires_previous
from playrec_db.query.parse import MAX_PHRASE_LENGTH
from playrec_db.sources.services import find_links
from playrec_db.types import (
    MAX_CONTEXT_SEEDS,
    MAX_CONTEXT_SONGS,
    Answer,
    Context,
    Playlist,
    Request,
    RequestKind,
    SeedInput,
    Subject,
    Track,
)

Item = TypeVar("Item")


def build_context(request: Request, tracks: Sequence[Track]) -> Context:
    """Return the context of the list `tracks`, which answers `request`.

    The files of `request` must have been read. Its links are kept as addresses, unless they have.
    """
    if request.context:
        return add_tracks(request.context, tracks)
    subjects = [build_subject(seed_input, request.kind) for seed_input in request.inputs]
    context = Context(
        subjects=(build_list_subject(tracks),)
        if request.kind is RequestKind.PATH
        else tuple(replace(subject, share=1 / len(subjects)) for subject in subjects),
        constraints=request.constraints,
        n=request.n,
        method=request.method if isinstance(request.method, str) else None,
        settings=dict(request.settings) if isinstance(request.method, str | None) else {},
        requires_among=request.among is not None,
    )
    return add_tracks(context, tracks)


def convert_previous(previous: object) -> Context:
    """Return the context of `previous`: an Answer, a Context, or the dict of one."""
    if isinstance(previous, Answer):
        tracks = previous.tracks
        return previous.context or add_tracks(Context((build_list_subject(tracks),)), tracks)
    return previous if isinstance(previous, Context) else Context.from_dict(previous)


def add_tracks(context: Context, tracks: Sequence[Track]) -> Context:
    """Return `context` with `tracks` as its latest list."""
    shown = (*context.shown, *(track.reference for track in tracks))
    return replace(context, tracks=tuple(tracks), page_start=0, shown=shown[-MAX_CONTEXT_SONGS:])


def build_subject(seed_input: SeedInput, kind: RequestKind = RequestKind.RECOMMEND) -> Subject:
    """Return `seed_input`, from a request of `kind`, with an even sample of its seeds."""
    playlist = seed_input.playlist
    return Subject(
        phrases=_sample_evenly(seed_input.phrases),
        tracks=_sample_evenly(playlist.tracks),
        title=playlist.title and playlist.title[:MAX_PHRASE_LENGTH],
        links=tuple(f"https://{link.address}" for link in _sample_evenly(seed_input.links)),
        kind=kind if kind in (RequestKind.MOOD, RequestKind.SIMILAR) else RequestKind.RECOMMEND,
    )


def build_list_subject(tracks: Sequence[Track]) -> Subject:
    """Return a subject whose seeds are `tracks`, which were listed earlier."""
    label = ", ".join(map(str, tracks)) if 0 < len(tracks) <= 3 else f"{len(tracks)} listed songs"
    return Subject(tracks=_sample_evenly([track.reference for track in tracks]), label=label)


def parse_context(context: Context) -> Request:
    """Return the request for the next list of `context`, with an input for each subject."""
    inputs = tuple(
        SeedInput(
            tuple(phrase[:MAX_PHRASE_LENGTH] for phrase in subject.phrases),
            Playlist(subject.tracks, subject.title),
            tuple(find_links(" ".join(subject.links))),
        )
        for subject in context.subjects
    )
    return Request(
        RequestKind.RECOMMEND,
        inputs,
        context.n if context.next_n is None else context.next_n,
        context.method,
        context.settings,
        context.constraints,
        context=context,
    )


def build_follow_up_request(context: Context, message: Request) -> Request:
    """Return the request for `context`, with the `among` and any method of `message`."""
    if context.requires_among and message.among is None:
        raise PlayrecError("The previous list was limited by among: pass among again.")
    if message.method or message.settings:
        name = message.method if isinstance(message.method, str) else None
        context = replace(context, method=name, settings=dict(message.settings) if name else {})
    request = parse_context(replace(context, requires_among=message.among is not None))
    return replace(
        request,
        method=message.method or request.method,
        settings=message.settings or request.settings,
        among=message.among,
    )


def reject_references(request: Request) -> None:
    """Raise if `request`, which follows no list, is a text such as `more like #3`."""
    phrases = request.inputs[0].phrases
    if len(phrases) == 1 and requires_previous(phrases[0]):
        raise PlayrecError(
            f"“{phrases[0][:80]}” refers to a list, but there is no previous one: ask for a list "
            "first, or write a song as Artist - Title."
        )


def get_rank(context: Context, reference: Reference) -> int:
    """Return the 1-based rank in the list of `context` that `reference` names."""
    track_count = len(context.tracks)
    rank = reference.number + context.page_start * reference.is_ordinal
    if reference.number < 0:
        rank = track_count
    if not track_count:
        raise PlayrecError("The previous list has no songs to refer to: ask for a new one.")
    if not 1 <= rank <= track_count:
        raise PlayrecError(f"The list has no #{rank}: give a number from 1 to {track_count}.")
    return rank


def get_tracks(context: Context, references: Sequence[Reference]) -> list[Track]:
    """Return the distinct tracks of `context` that `references` name."""
    ranks = dict.fromkeys(get_rank(context, reference) for reference in references)
    return [context.tracks[rank - 1] for rank in ranks]


def _sample_evenly(items: Sequence[Item]) -> tuple[Item, ...]:
    count = min(len(items), MAX_CONTEXT_SEEDS)
    return tuple(items[position * len(items) // count] for position in range(count))
