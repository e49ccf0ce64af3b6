"""The commands that configure the bot for a server."""

import asyncio
import re
from datetime import UTC, datetime
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from playrec_db.errors import PlayrecError

from .. import completion
from ..client import ANY_CHANNEL, Cog, Context, hybrid_command, hybrid_group
from ..embeds import COLOUR, format_name_list
from ..markdown import escape_markdown, format_count
from ..responder import RejectionError
from ..service import answer_request
from ..store.usage import UsageStats
from ..weekly import build_weekly_request, can_post_in, post_if_due

MAX_CHANNELS = 40
MAX_BLOCKED_ARTISTS = 500


class Admin(Cog):
    """`settings` and `stats`, which need the Manage Server permission."""

    async def cog_check(self, ctx: commands.Context[Any]) -> bool:
        if not (ctx.guild and ctx.permissions.manage_guild):
            raise RejectionError("That needs the Manage Server permission, in a server.")
        return True

    @hybrid_group(fallback="show", case_insensitive=True, ignore_extra=False, extras=ANY_CHANNEL)
    @app_commands.guild_only()
    @app_commands.default_permissions(manage_guild=True)
    async def settings(self, ctx: Context) -> None:
        """See this server's settings"""
        await _send_settings(ctx)

    @settings.command()
    @app_commands.describe(prefix="Up to five characters, such as ? or pr!")
    async def prefix(self, ctx: Context, *, prefix: str) -> None:
        """Set what typed commands begin with"""
        if not re.fullmatch(r"[^\s`/@#<\\][^\s`]{0,4}", prefix):
            raise PlayrecError(
                "A prefix is 1 to 5 characters, without spaces or backticks, "
                "and does not begin with / @ # < or a backslash."
            )
        await _update_settings(ctx, prefix=prefix)

    @settings.command()
    @app_commands.describe(channels="Mention each channel, or write all")
    async def channels(self, ctx: Context, *, channels: str) -> None:
        """Choose the channels that I answer in"""
        names = [] if channels.lower() == "all" else re.findall(r"<#\d+>|[^\s,#]+", channels)
        if len(names) > MAX_CHANNELS:
            raise PlayrecError(f"Choose at most {MAX_CHANNELS} channels, or all.")
        selected = [await commands.GuildChannelConverter().convert(ctx, name) for name in names]
        await _update_settings(
            ctx, channel_ids=tuple(dict.fromkeys(channel.id for channel in selected))
        )

    @settings.command()
    @app_commands.describe(only="True lets only songs known to be clean into lists")
    async def clean(self, ctx: Context, only: bool) -> None:
        """Allow only clean lists, or explicit songs again"""
        async with self.bot.serve_member(ctx.responder, private=True):
            coverage = await self.bot.workers.run_job(lambda: self.bot.catalog.coverage)
        note = (
            f"Lists now hold only songs known to be clean: {coverage.clean_song_count:,} of my "
            f"{coverage.song_count:,}. Those are marked so in a loaded file, or have no words."
        )
        await _update_settings(ctx, note if only else None, clean=only)

    @settings.command(name="block")
    @app_commands.describe(artist="One artist, or several parted by commas")
    @app_commands.autocomplete(artist=completion.complete_artists)
    async def block_server_artist(self, ctx: Context, *, artist: str) -> None:
        """Keep an artist out of everyone's lists here"""
        async with ctx.bot.serve_member(ctx.responder, private=True):
            names = await self.bot.workers.run_job(lambda: self.bot.catalog.find_artists(artist))
        blocked = tuple(dict.fromkeys([*names, *ctx.server_settings.blocked_artists]))
        if len(blocked) > MAX_BLOCKED_ARTISTS:
            raise PlayrecError(
                f"A server blocks at most {MAX_BLOCKED_ARTISTS} artists; unblock some."
            )
        await _update_settings(ctx, blocked_artists=blocked)

    @settings.command(name="unblock")
    @app_commands.describe(artist="An artist blocked for this server")
    @app_commands.autocomplete(artist=completion.complete_server_blocks)
    async def unblock_server_artist(self, ctx: Context, *, artist: str) -> None:
        """Let a blocked artist back in"""
        remaining = tuple(
            name
            for name in ctx.server_settings.blocked_artists
            if name.casefold() != artist.casefold()
        )
        if remaining == ctx.server_settings.blocked_artists:
            raise PlayrecError("No artist is blocked here by that name; settings lists them.")
        await _update_settings(ctx, blocked_artists=remaining)

    @settings.command()
    @app_commands.describe(
        channel="Mention a channel, or write off", about="What to ask for, such as indie rock"
    )
    async def weekly(self, ctx: Context, channel: str, *, about: str = "") -> None:
        """Post a list of songs in a channel every Monday"""
        assert ctx.guild
        if channel.lower() == "off":
            await _update_settings(ctx, weekly_channel_id=None, weekly_text=None)
            return
        selected = await commands.TextChannelConverter().convert(ctx, channel.removeprefix("#"))
        if not can_post_in(selected):
            raise PlayrecError("I need View Channel, Send Messages and Embed Links there.")
        # A trial run, so that an invalid request is reported to the admin.
        async with self.bot.serve_member(ctx.responder, private=True):
            await answer_request(self.bot, build_weekly_request(about), [], ctx.guild.id)
        await _update_settings(ctx, weekly_channel_id=selected.id, weekly_text=about)
        async with self.bot.workers.member_locks[ctx.author.id]:
            await post_if_due(self.bot, ctx.guild, datetime.now(UTC))

    @hybrid_command(extras=ANY_CHANNEL)
    @app_commands.guild_only()
    @app_commands.default_permissions(manage_guild=True)
    async def stats(self, ctx: Context) -> None:
        """See how this server uses me, and which artists it misses"""
        usage = self.bot.store.usage
        async with self.bot.limiter.reserve_queue_slot(ctx.responder, private=True):
            usage_stats = await asyncio.to_thread(
                usage.get_stats, server_id=ctx.responder.server_id
            )
        await ctx.responder.send_reply(embed=_build_stats_embed(usage_stats), private=True)


def _build_stats_embed(stats: UsageStats) -> discord.Embed:
    total = stats.total
    lines = [
        f"{format_count(total.requests, 'request')}: {total.answered:,} answered, "
        f"{total.refused:,} refused, {total.turned_away:,} turned away, {total.failed:,} failed",
        f"{format_count(stats.lists, 'list')}, with {stats.likes_per_list:.2f} likes per list",
    ]
    if total.answered:
        lines.append(f"Half answered within {total.median_ms:,} ms, 95% in {total.p95_ms:,} ms")
    embed = discord.Embed(
        colour=COLOUR, title=f"This server's last {stats.days} days", description="\n".join(lines)
    )
    kind_lines = [
        f"{kind_stats.kind.replace('_', ' ')}: {kind_stats.requests:,}"
        for kind_stats in stats.kinds
    ]
    artist_lines = [f"{name}: {requests:,}" for name, requests in stats.missing_artists.items()]
    embed.add_field(name="Most used", value=format_name_list(kind_lines[:8]))
    return embed.add_field(
        name="Asked for by several, but not in my catalog", value=format_name_list(artist_lines)
    )


async def _update_settings(ctx: Context, note: str | None = None, **changes: Any) -> None:
    assert ctx.guild
    await ctx.bot.update_server_settings(ctx.guild.id, **changes)
    await _send_settings(ctx, note)


async def _send_settings(ctx: Context, note: str | None = None) -> None:
    server = ctx.server_settings
    channels = " ".join(f"<#{channel_id}>" for channel_id in server.channel_ids)
    weekly = "Off"
    if server.weekly_channel_id:
        weekly = f"<#{server.weekly_channel_id}> {escape_markdown(server.weekly_text or '', 200)}"
    embed = discord.Embed(colour=COLOUR, title="Server settings", description=note)
    embed.add_field(
        name="Prefix", value=escape_markdown(ctx.bot.get_prefix_text(ctx.responder.server_id), 20)
    )
    embed.add_field(name="Channels", value=channels or "All")
    embed.add_field(name="Clean lists only", value="Yes" if server.clean else "No")
    embed.add_field(name="Weekly list", value=weekly)
    embed.add_field(
        name="Blocked artists", value=format_name_list(server.blocked_artists), inline=False
    )
    await ctx.responder.send_reply(embed=embed, private=True)
