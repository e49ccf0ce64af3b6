"""Answers a stored request through the catalog, with the members' feedback and listening."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import discord
import msgspec

from playrec_db.catalog import parse_context, parse_request
from playrec_db.errors import NotUnderstoodError, PlayrecError
from playrec_db.sources.files import MAX_ATTACHMENT_BYTES, read_attachments
from playrec_db.types import (
    Constraints,
    Listener,
    Playlist,
    Request,
    RequestKind,
    SeedInput,
    TrackRef,
)

from .client import Context, PlayrecBot
from .feedback import build_track_ref, get_rated_song
from .markdown import format_count
from .options import MAX_COUNT, Options
from .privacy import LinkedAccountError, ScopedAnswer, clear_reasons, redact_answer
from .store.members import FeedbackType, Member
from .stored_request import StoredRequest

MAX_FILES = 5
NO_SEEDS_MESSAGE = (
    "I don't know your taste yet. Like a few songs with `/like`, or connect your Last.fm or "
    "ListenBrainz with `/link`."
)

_KINDS_WITH_FILES = (RequestKind.RECOMMEND, RequestKind.BLEND)


async def build_stored_request(
    ctx: Context, kind: RequestKind, text: str, options: Options
) -> StoredRequest:
    """Build a request of `kind` from `text`, `options` and the attachments of `ctx`."""
    constraints = options.build_constraints()
    files = await read_files(ctx.bot, ctx.message.attachments if kind in _KINDS_WITH_FILES else ())
    return StoredRequest(kind, text, options.count, constraints=constraints, files=files)


async def read_files(
    bot: PlayrecBot, attachments: Sequence[discord.Attachment]
) -> tuple[Playlist, ...]:
    """Download and parse `attachments` on one of the file readers of `bot`."""
    if not attachments:
        return ()
    if len(attachments) > MAX_FILES:
        raise PlayrecError(f"Attach at most {MAX_FILES} files at once.")
    if sum(attachment.size for attachment in attachments) > MAX_ATTACHMENT_BYTES:
        raise PlayrecError(
            f"I read up to {MAX_ATTACHMENT_BYTES >> 20} MB; attach one playlist's export."
        )
    async with bot.workers.file_readers:
        files = [(attachment.filename, await attachment.read()) for attachment in attachments]
        return tuple(await read_attachments(files))


async def answer_request(
    bot: PlayrecBot,
    request: StoredRequest,
    members: Sequence[Member],
    server_id: int | None,
    shown: Sequence[TrackRef] = (),
) -> ScopedAnswer:
    """Answer `request` under the settings of `server_id`, excluding the `shown` songs.

    `members` holds the requester, or all members of a blend.
    """
    listener = await load_listener(bot, members, server_id)
    heard, member_seeds, notes = list(shown), [], []
    private_notes: list[str] = []
    if request.is_member_blend:
        member_seeds = await _fetch_blend_seeds(bot, members)
        if missing_count := len(members) - len(member_seeds):
            notes.append(f"{format_count(missing_count, 'member')} had nothing to add just now.")
    elif request.is_personal:
        member_seeds = [await fetch_listening(bot, member) for member in members]
        if not listener.likes and not any(playlist.tracks for playlist in member_seeds):
            _check_seedless_request(request)
    for member in members if request.exclude_heard else ():
        heard += await asyncio.to_thread(_load_shown_songs, bot, member)
        # Not for a server's weekly list, where a skipped song would show what the member played.
        if request.is_personal:
            played = await _read_account(bot.links.fetch_play_history, member)
            heard += played.tracks
            private_notes += played.notes

    constraints = replace(
        request.constraints,
        clean=request.constraints.clean or bot.get_server_settings(server_id).clean,
    )
    parsed = parse_stored_request(
        msgspec.structs.replace(
            request, constraints=constraints, files=(*request.files, *member_seeds)
        )
    )
    fetched_request = await bot.catalog.read_links(parsed, bot.links)
    listener = replace(listener, heard=tuple(heard))
    uses_account = bool(member_seeds) and any(member.account for member in members)
    try:
        answer = await bot.workers.run_job(lambda: bot.catalog.answer(fetched_request, listener))
    except NotUnderstoodError as error:
        if uses_account and request.is_member_blend:
            raise PlayrecError("I know too few of these songs to make a blend.") from None
        if uses_account:
            raise LinkedAccountError(str(error)) from None
        raise
    if len(answer.tracks) > MAX_COUNT:
        notes.append(f"A reply holds {MAX_COUNT} songs; More gives the next.")
    answer = public = replace(
        answer, tracks=answer.tracks[:MAX_COUNT], notes=(*answer.notes, *notes), context=None
    )

    if uses_account:
        phrases = [phrase for seed_input in parsed.inputs for phrase in seed_input.phrases]
        title = _build_public_title(request, len(member_seeds), constraints)
        public = redact_answer(answer, title, phrases)
    has_links = any(seed_input.links for seed_input in parsed.inputs)
    return ScopedAnswer(
        # A blend reads other members' accounts too, so it has no private version.
        private=public
        if request.is_member_blend
        else replace(answer, notes=(*answer.notes, *private_notes)),
        public=public,
        storable_tracks=clear_reasons(public.tracks) if has_links else public.tracks,
    )


def _build_public_title(request: StoredRequest, member_count: int, constraints: Constraints) -> str:
    """Build a title from `request` and `constraints` alone, which hold no fetched data."""
    subject = format_count(member_count, "member") if request.is_member_blend else "your taste"
    files = format_count(len(request.files), "file") if request.files else ""
    parts = [request.text, files, subject]
    if request.context:
        parts = [
            subject if one.is_empty else one.label or ", ".join(one.phrases) or "a playlist"
            for one in request.context.subjects
        ]
    sides = " + ".join(filter(None, parts))
    return " · ".join([sides, *constraints.describe()])


async def load_listener(
    bot: PlayrecBot, members: Sequence[Member], server_id: int | None
) -> Listener:
    """Combine the feedback of `members` with the blocked artists of `server_id`."""
    feedback_items = [
        feedback
        for member in members
        for feedback in await asyncio.to_thread(bot.store.feedback.list_feedback, member.member_id)
    ]
    likes, dislikes, blocks = (
        [feedback for feedback in feedback_items if feedback.feedback_type is feedback_type]
        for feedback_type in (FeedbackType.LIKE, FeedbackType.DISLIKE, FeedbackType.BLOCK)
    )
    return Listener(
        likes=tuple(map(get_rated_song, likes)),
        dislikes=tuple(map(get_rated_song, dislikes)),
        blocks=(
            *bot.get_server_settings(server_id).blocked_artists,
            *(block.name for block in blocks),
        ),
        shuffle=f"{[member.member_id for member in members]} {datetime.now(UTC).date()}",
    )


async def fetch_listening(bot: PlayrecBot, member: Member) -> Playlist:
    """Fetch the recent top tracks of the linked account of `member`, if there is one."""
    # The tracks alone: a title or a note would reach the public version of an answer.
    return Playlist((await _read_account(bot.links.fetch_top_songs, member)).tracks)


async def fetch_member_seeds(bot: PlayrecBot, member: Member) -> Playlist:
    """Return the listening and likes of `member` as one playlist; raise if it is empty."""
    likes = (await load_listener(bot, [member], None)).likes
    if not (tracks := (*(await fetch_listening(bot, member)).tracks, *likes)):
        raise PlayrecError(NO_SEEDS_MESSAGE)
    return Playlist(tracks)


def parse_stored_request(request: StoredRequest) -> Request:
    """Convert `request` to the catalog's Request."""
    if request.context:
        parsed = parse_context(replace(request.context, constraints=request.constraints))
        # A follow-up's only files are the member's listening, which seeds its empty subject.
        listening = SeedInput(playlist=request.files[0]) if request.files else SeedInput()
        inputs = tuple(listening if one == SeedInput() else one for one in parsed.inputs)
        return replace(parsed, inputs=inputs)
    return parse_request(
        request.kind,
        [request.text, *request.files],
        n=request.count,
        # A stored request has a method even if its command takes none.
        method=None if request.kind is RequestKind.SIMILAR else request.method,
        constraints=request.constraints,
    )


def _check_seedless_request(request: StoredRequest) -> None:
    """Raise unless the constraints of `request` can select songs without seeds."""
    if request.exclude_heard:
        raise PlayrecError(NO_SEEDS_MESSAGE)
    if not (request.constraints.genre or request.constraints.years or request.constraints.mood):
        raise PlayrecError(
            f"Give me a song, an artist, a link, a file or a few words. {NO_SEEDS_MESSAGE}"
        )


async def _fetch_blend_seeds(bot: PlayrecBot, members: Sequence[Member]) -> list[Playlist]:
    """Return the seeds of each of `members`. Errors are dropped: they may name an account."""
    playlists = []
    for member in members:
        with suppress(PlayrecError):
            playlists.append(await fetch_member_seeds(bot, member))
    return playlists


async def _read_account(
    read: Callable[[str, str], Awaitable[Playlist]], member: Member
) -> Playlist:
    """Call `read` with the service and user name of `member`; without an account, return none."""
    try:
        return await read(*member.account) if member.account else Playlist()
    except PlayrecError as error:
        raise LinkedAccountError(str(error)) from None


def _load_shown_songs(bot: PlayrecBot, member: Member) -> list[TrackRef]:
    shown = bot.store.history.list_shown_songs(member.member_id)
    return [build_track_ref(artist, title) for artist, title in shown]
