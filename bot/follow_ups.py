"""Loads the list that a message follows, and applies the message to it."""

import asyncio
import dataclasses
import re
from dataclasses import dataclass

import msgspec

from playrec_db.catalog import build_context, build_list_subject, remove_demonstrative
from playrec_db.errors import PlayrecError
from playrec_db.sources.services import find_links
from playrec_db.types import Answer, RequestKind, Subject, Track
from playrec_db.types import Context as ListContext

from .client import Context
from .recent_pages import get_replied_message
from .service import parse_stored_request
from .store.history import ExpiredError
from .store.members import Member
from .stored_request import StoredRequest

_NO_LINK_MESSAGE = "I see no link to music in that message; paste the link, or name the song."


@dataclass(frozen=True, slots=True)
class PreviousList:
    """A stored request, and its context as of one page."""

    request_id: int
    context: ListContext
    exclude_heard: bool


async def load_previous_list(ctx: Context, member: Member) -> PreviousList | None:
    """Return the list that `ctx` replies to or, failing that, the recent one of `member`."""
    bot, history = ctx.bot, ctx.bot.store.history
    page_id = ctx.replied_page_id or bot.recent_pages.get_page_id(ctx.responder)
    if page_id is None:
        return None
    try:
        # A first page is stored after it is sent, under this lock.
        async with bot.get_lock(page_id):
            page = await asyncio.to_thread(history.get_page, page_id)
        stored, stored_tracks = await asyncio.to_thread(history.get_request, page.request_id)
        owner_id = await asyncio.to_thread(history.get_owner_id, page.request_id)
    except ExpiredError:
        if ctx.replied_page_id:
            raise
        return None
    request, tracks = StoredRequest.from_json(stored), msgspec.convert(stored_tracks, list[Track])
    page_start = stored_tracks.index(page.tracks[0]) if page.tracks[0] in stored_tracks else 0
    listed = tuple(tracks[: page_start + len(page.tracks)])
    is_owner = owner_id == member.member_id
    if request.is_member_blend:
        request = StoredRequest(RequestKind.RECOMMEND, "", constraints=request.constraints)
        is_owner = False
    context = build_context(parse_stored_request(request), tracks)
    # Only its owner may continue from a member's taste or files. Others continue from the list.
    subjects = tuple(
        subject
        if is_owner or not _is_private(subject, context)
        else dataclasses.replace(build_list_subject(listed), share=subject.share)
        for subject in context.subjects
    )
    context = dataclasses.replace(context, subjects=subjects, tracks=listed, page_start=page_start)
    return PreviousList(page.request_id, context, request.exclude_heard and is_owner)


async def apply_follow_up(
    ctx: Context, request: StoredRequest, previous: PreviousList
) -> StoredRequest | Answer:
    """Return `request` with its revised context, unchanged for a new subject, or a `why` Answer."""
    bot, message = ctx.bot, parse_stored_request(request)
    revised = await bot.workers.run_job(
        lambda: bot.catalog.revise_context(previous.context, message)
    )
    if not isinstance(revised, ListContext):
        return request if revised is None else revised
    # The previous list's tracks and reasons stay in its own pages.
    context = dataclasses.replace(revised, tracks=(), page_start=0)
    if request.method != "best":
        context = dataclasses.replace(context, method=request.method)
    return StoredRequest(
        RequestKind.RECOMMEND,
        request.text,
        constraints=context.constraints,
        exclude_heard=previous.exclude_heard,
        context=context,
    )


def insert_replied_links(ctx: Context, text: str) -> str | None:
    """Return `text` with the links of the member's message that `ctx` replies to, for its `this`.

    Returns None if `text` does not refer to such a message.
    """
    replied = get_replied_message(ctx.message)
    if not replied or replied.author == ctx.me or find_links(text):
        return None
    rest = remove_demonstrative(text) if text.strip() else ""
    if rest is None:
        return None
    # An embed usually repeats the content's link, perhaps in another form.
    for source in (replied.content, " ".join(embed.url or "" for embed in replied.embeds)):
        if links := [f"https://{link.address}" for link in find_links(source) if link.provider]:
            return "\n".join([*dict.fromkeys(links), re.sub(r"^but\b", "", rest)]).strip()
    if not text.strip():
        return None
    if not (ctx.bot.settings.message_content or replied.content):
        raise PlayrecError("Discord hides other members' messages from me here; paste the link.")
    raise PlayrecError(_NO_LINK_MESSAGE)


def _is_private(subject: Subject, context: ListContext) -> bool:
    has_files = bool(subject.tracks or subject.title) and not subject.label
    return has_files or (subject.is_empty and context.method != "popular")
