"""Posts a server's weekly list once, across processes and restarts."""

import asyncio
from datetime import datetime

import discord

from playrec_db.types import RequestKind

from .client import PlayrecBot
from .components import build_view
from .embeds import build_heading, build_list_embeds
from .lists import build_list_buttons, build_page
from .service import answer_request
from .stored_request import StoredRequest

HEADING = "**This week's list**"
# The number of messages after an unfinished attempt that are searched for its list.
_MAX_MESSAGES_SEARCHED = 1_000
# A Discord id is a timestamp followed by this many bits.
_ID_BITS = 22


def build_weekly_request(text: str) -> StoredRequest:
    """Build the weekly request for `text`, or for popular songs if it is empty."""
    return StoredRequest(
        RequestKind.RECOMMEND, text, method="best" if text else "popular", exclude_heard=True
    )


def can_post_in(channel: discord.TextChannel) -> bool:
    """Return whether the bot may send embeds to `channel`."""
    permissions = channel.permissions_for(channel.guild.me)
    return permissions.send_messages and permissions.embed_links


async def post_if_due(bot: PlayrecBot, guild: discord.Guild, now: datetime) -> None:
    """Post the list of `guild` for the week of `now`, unless it is disabled, sent or leased."""
    settings, posts = bot.get_server_settings(guild.id), bot.store.weekly_posts
    channel = guild.get_channel(settings.weekly_channel_id or 0)
    if not isinstance(channel, discord.TextChannel) or not can_post_in(channel):
        return
    new_id = discord.utils.time_snowflake(now) + guild.id % 2**_ID_BITS
    request_id = await asyncio.to_thread(posts.claim_post, guild.id, new_id, now)
    if request_id is None:
        return
    if request_id == new_id or not await _may_have_posted(channel, request_id):
        await _post_list(bot, channel, build_weekly_request(settings.weekly_text or ""), request_id)
    await asyncio.to_thread(posts.mark_sent, guild.id, now)


async def _may_have_posted(channel: discord.TextChannel, attempt_id: int) -> bool:
    """Return whether `attempt_id` reached `channel`; assume so if the history is unreadable."""
    me = channel.guild.me
    if not channel.permissions_for(me).read_message_history:
        return True
    messages = channel.history(after=discord.Object(attempt_id), limit=_MAX_MESSAGES_SEARCHED)
    return any([message.author == me and message.content == HEADING async for message in messages])


async def _post_list(
    bot: PlayrecBot, channel: discord.TextChannel, request: StoredRequest, request_id: int
) -> None:
    # The server has a member row, so that its shown songs are excluded in later weeks.
    server = await asyncio.to_thread(bot.store.members.ensure_member, channel.guild.id)
    scoped_answer = await answer_request(bot, request, [server], channel.guild.id)
    page = build_page(request_id, request_id, scoped_answer.storable_tracks)
    await asyncio.to_thread(bot.store.history.add_request, server, request.to_json(), page)
    await channel.send(
        HEADING,
        embeds=build_list_embeds(build_heading(request), scoped_answer.public),
        view=build_view(*await build_list_buttons(bot, page)),
        # The nonce makes Discord drop the duplicate when discord.py retries.
        nonce=request_id,
    )
