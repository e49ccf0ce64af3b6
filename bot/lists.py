"""Sends the pages of a list, and stores what their buttons need."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

import discord
import msgspec
from msgspec.structs import replace

from playrec_db.errors import NotUnderstoodError, PlayrecError
from playrec_db.types import Answer, RequestKind, Track

from .client import Context, PlayrecBot
from .components import Button, build_button, build_link_button, build_view
from .embeds import build_heading, build_list_embeds
from .feedback import build_track_ref
from .follow_ups import apply_follow_up, insert_replied_links, load_previous_list
from .markdown import escape_message
from .missing_artists import count_missing_artists
from .options import Options
from .privacy import ScopedAnswer
from .responder import Responder, suppress_errors
from .service import answer_request, build_stored_request
from .store.history import Page
from .store.members import FeedbackType, Member, MemberDeletedError
from .stored_request import StoredRequest

MAX_LIST_LENGTH = 250
NOT_STORED_MESSAGE = "I couldn't save this list just now, so it has no buttons."

_MAX_ALTERNATIVES = 3
# Discord's limit, which holds the ids of twelve songs.
_MAX_BUTTON_URL_LENGTH = 512
_FEEDBACK_LABELS = {
    FeedbackType.LIKE: "Like",
    FeedbackType.DISLIKE: "Dislike",
    FeedbackType.BLOCK: "Block artist",
}


async def send_list(
    ctx: Context, kind: RequestKind, text: str, options: Options, method: str = "best"
) -> None:
    """Answer the command in `ctx`: a request of `kind` for `text`, with `options` and `method`."""
    bot, responder, server_id = ctx.bot, ctx.responder, ctx.responder.server_id
    text = re.sub(rf"<@!?{ctx.me.id}>", "", text).strip()
    linked_text = insert_replied_links(ctx, text) if kind is RequestKind.RECOMMEND else None
    may_follow_up = kind is RequestKind.RECOMMEND and ctx.may_follow_up and not linked_text
    async with bot.serve_member(responder) as member:
        request = await build_stored_request(ctx, kind, linked_text or text, options)
        request = replace(request, method=method)
        previous = await load_previous_list(ctx, member) if may_follow_up else None
        try:
            revised = await apply_follow_up(ctx, request, previous) if previous else request
            if isinstance(revised, Answer):
                await responder.send_reply(escape_message("\n".join(revised.notes), 900))
                return
            select_audience(responder, member, revised)
            scoped_answer = await answer_request(bot, revised, [member], server_id)
        except NotUnderstoodError as error:
            await _offer_alternatives(bot, responder, member, request, error.alternatives)
            await count_missing_artists(bot, member, server_id, request)
            raise
    previous_id = previous.request_id if previous and revised.context else None
    await send_first_page(bot, responder, member, revised, scoped_answer, previous_id)
    if unmatched := scoped_answer.public.unmatched:
        async with bot.workers.member_locks[member.member_id]:
            await count_missing_artists(bot, member, server_id, request, unmatched)


def select_audience(responder: Responder, member: Member, request: StoredRequest) -> None:
    """Have `responder` reply in private, if it can, when `question` reads `member`'s account."""
    if member.account and request.is_personal:
        responder.request_privacy()


async def send_first_page(
    bot: PlayrecBot,
    responder: Responder,
    member: Member,
    request: StoredRequest,
    scoped_answer: ScopedAnswer,
    previous_id: int | None = None,
) -> None:
    """Send `scoped_answer` through `responder`, then store `request` and its page for `member`.

    `previous_id` is the request that a follow-up continues.
    """
    request_id = responder.origin.id
    request = replace(request, alternatives=scoped_answer.public.alternatives[:_MAX_ALTERNATIVES])
    page = build_page(request_id, request_id, scoped_answer.storable_tracks)
    view = build_view(
        *await build_list_buttons(bot, page, has_more=request.kind is not RequestKind.PATH),
        _build_alternative_buttons(request, request_id, "Or: "),
    )
    embeds = _build_embeds(responder, member, request, scoped_answer)
    async with bot.get_lock(request_id):
        if page.tracks:
            bot.recent_pages.add_page(responder, page.page_id)
        await responder.send_reply(embeds=embeds, view=view)
        responder.list_count += bool(page.tracks)
        # Stored after the reply, so that the write adds no latency.
        try:
            if view.children:
                await _save_request(bot, member, request, page, previous_id)
        except Exception:
            await responder.edit_reply(content=NOT_STORED_MESSAGE, view=None)
            raise


async def send_more(bot: PlayrecBot, responder: Responder, request_id: int) -> None:
    """Send the next page of request `request_id` through `responder`."""
    store = bot.store
    # The request's lock keeps two concurrent clicks on More from getting the same songs.
    async with bot.serve_member(responder) as member, bot.get_lock(request_id):
        stored, shown = await asyncio.to_thread(store.history.get_request, request_id)
        if len(shown) >= MAX_LIST_LENGTH:
            raise PlayrecError(f"A list ends at {MAX_LIST_LENGTH} songs; ask for a new one.")
        request, listeners = StoredRequest.from_json(stored), [member]
        select_audience(responder, member, request)
        if request.is_member_blend:
            listeners = await asyncio.to_thread(store.blends.list_members, request_id)
        songs = [build_track_ref(track["artist"], track["title"]) for track in shown]
        scoped_answer = await answer_request(bot, request, listeners, responder.server_id, songs)
        page = build_page(request_id, responder.origin.id, scoped_answer.storable_tracks)
        await asyncio.to_thread(store.history.add_page, member, page)
        if page.tracks:
            bot.recent_pages.add_page(responder, page.page_id)
    await responder.send_reply(
        embeds=_build_embeds(responder, member, request, scoped_answer, first_rank=len(shown) + 1),
        view=build_view(*await build_list_buttons(bot, page, is_only_page=not shown)),
    )
    responder.list_count += bool(page.tracks)


def _build_embeds(
    responder: Responder,
    member: Member,
    request: StoredRequest,
    scoped_answer: ScopedAnswer,
    first_rank: int = 1,
) -> list[discord.Embed]:
    """Render the version of `found` that the audience of `responder` may see."""
    visible = scoped_answer.private if responder.is_private else scoped_answer.public
    heading = build_heading(request, member, responder.is_private)
    return build_list_embeds(heading, visible, member.link_service, first_rank)


def build_page(request_id: int, page_id: int, tracks: Sequence[Track]) -> Page:
    """Serialize `tracks` as page `page_id` of request `request_id`."""
    return Page(request_id, page_id, msgspec.to_builtins(tracks))


async def build_list_buttons(
    bot: PlayrecBot, page: Page, is_only_page: bool = True, has_more: bool = True
) -> list[list[Button]]:
    """Return a row of list actions and a row of feedback buttons for `page`.

    Play can be a direct link if `is_only_page`. More is included if `has_more`.
    """
    if not page.tracks:
        return []
    play = build_button("Play", "play", page.page_id, is_primary=True)
    tracks = msgspec.convert(page.tracks, list[Track])
    # With every MBID known, the URL needs no lookup and the button can be a link.
    if is_only_page and all(track.mbid for track in tracks):
        url = await bot.links.build_player_url(tracks)
        play = build_link_button("Play", url) if len(url) <= _MAX_BUTTON_URL_LENGTH else play
    actions = [play, build_button("More", "more", page.request_id)] if has_more else [play]
    actions.append(build_button("Export", "export", page.page_id))
    if bot.settings.saved_playlists:
        actions.append(build_button("Save", "save", page.page_id))
    return [
        actions,
        [
            build_button(label, feedback_type, page.page_id)
            for feedback_type, label in _FEEDBACK_LABELS.items()
        ],
    ]


def _build_alternative_buttons(
    request: StoredRequest, request_id: int, label_prefix: str = ""
) -> list[Button]:
    return [
        build_button(label_prefix + text, "instead", request_id, index)
        for index, text in enumerate(request.alternatives)
    ]


async def _offer_alternatives(
    bot: PlayrecBot,
    responder: Responder,
    member: Member,
    request: StoredRequest,
    alternatives: Sequence[str],
) -> None:
    # An alternative replaces the whole text, which for these kinds has several parts.
    if alternatives and request.kind not in (RequestKind.BLEND, RequestKind.PATH):
        request_id = responder.origin.id
        request = replace(request, alternatives=tuple(alternatives[:_MAX_ALTERNATIVES]))
        with suppress_errors("Alternatives could not be stored"):
            await _save_request(bot, member, request, build_page(request_id, request_id, ()))
            responder.suggestions = build_view(_build_alternative_buttons(request, request_id))


async def _save_request(
    bot: PlayrecBot,
    member: Member,
    request: StoredRequest,
    first_page: Page,
    previous_id: int | None = None,
) -> None:
    with suppress(MemberDeletedError):
        history = bot.store.history
        await asyncio.to_thread(
            lambda: history.add_request(member, request.to_json(), first_page, previous_id)
        )
