"""The commands that answer one member with a list."""

import asyncio
from collections.abc import Collection
from datetime import UTC, datetime

import discord
import msgspec
from discord import app_commands

from playrec_db.catalog import METHODS, MOOD_METHODS
from playrec_db.types import Answer, Constraints, RequestKind

from .. import completion
from ..client import Cog, Context, hybrid_command
from ..feedback import build_track_ref
from ..lists import select_audience, send_first_page, send_list
from ..options import FILE_DESCRIPTION, MoodOptions, Options, RecommendOptions, SeedOptions
from ..privacy import ScopedAnswer
from ..service import answer_request, load_listener
from ..store.members import Member
from ..store.servers import get_week_start
from ..stored_request import StoredRequest

_DISCOVER_REQUEST = StoredRequest(
    RequestKind.RECOMMEND, "", constraints=Constraints(per_artist=1), exclude_heard=True
)


def _build_choices(names: Collection[str]) -> list[app_commands.Choice[str]]:
    return [app_commands.Choice(name=name, value=name) for name in names]


class Music(Cog):
    """The list commands. For prefix and slash commands, files are in `ctx.message.attachments`."""

    @hybrid_command(aliases=["rec"], rest_is_raw=True)
    @app_commands.describe(
        seeds="Songs, artists, a link, or a wish in your own words", file=FILE_DESCRIPTION
    )
    @app_commands.choices(method=_build_choices(METHODS))
    @app_commands.autocomplete(
        seeds=completion.complete_seeds,
        mood=completion.complete_moods,
        without=completion.complete_artists,
    )
    async def recommend(
        self,
        ctx: Context,
        *,
        options: RecommendOptions,
        seeds: str = "",
        file: discord.Attachment | None = None,
    ) -> None:
        """Songs that go with a playlist, some songs, a few words, or your own taste"""
        await send_list(ctx, RequestKind.RECOMMEND, seeds, options, options.method)

    @hybrid_command(rest_is_raw=True)
    @app_commands.describe(words="A mood in your own words, or features such as energy -valence")
    @app_commands.choices(method=_build_choices(MOOD_METHODS))
    @app_commands.autocomplete(words=completion.complete_moods, without=completion.complete_artists)
    async def mood(self, ctx: Context, *, options: MoodOptions, words: str) -> None:
        """Songs for a mood, or with features raised and lowered"""
        await send_list(ctx, RequestKind.MOOD, words, options, options.method)

    @hybrid_command(rest_is_raw=True)
    @app_commands.describe(song="A song's name or link")
    @app_commands.autocomplete(
        song=completion.complete_songs,
        mood=completion.complete_moods,
        without=completion.complete_artists,
    )
    async def similar(self, ctx: Context, *, options: SeedOptions, song: str) -> None:
        """Songs like one song"""
        await send_list(ctx, RequestKind.SIMILAR, song, options)

    @hybrid_command(rest_is_raw=True)
    @app_commands.describe(songs="Two songs, with a semicolon between them")
    @app_commands.autocomplete(songs=completion.complete_seeds, without=completion.complete_artists)
    async def path(self, ctx: Context, *, options: Options, songs: str) -> None:
        """Walk from one song to another in even steps"""
        await send_list(ctx, RequestKind.PATH, songs, options)

    @hybrid_command()
    async def discover(self, ctx: Context) -> None:
        """This week's songs that you have neither played nor been shown"""
        async with self.bot.serve_member(ctx.responder) as member:
            select_audience(ctx.responder, member, _DISCOVER_REQUEST)
            scoped_answer = await self._get_weekly_discovery(ctx, member)
        await send_first_page(self.bot, ctx.responder, member, _DISCOVER_REQUEST, scoped_answer)

    async def _get_weekly_discovery(self, ctx: Context, member: Member) -> ScopedAnswer:
        """Return this week's cached discover list of `member`; on a miss, compute and store it."""
        listener = await load_listener(self.bot, [member], ctx.responder.server_id)
        # The key includes the filters, since a list cached on another server may violate them.
        cache_key = [
            str(get_week_start(datetime.now(UTC))),
            ctx.server_settings.clean,
            sorted(listener.blocks),
        ]
        if member.discovery and member.discovery["made_for"] == cache_key:
            cached = msgspec.convert(member.discovery["answer"], Answer)
            tracks = [
                track
                for track in cached.tracks
                if build_track_ref(track.artist, track.title) not in listener.dislikes
            ]
            if tracks:
                cached = Answer(tuple(tracks), understood=cached.understood)
                return ScopedAnswer(cached, cached, cached.tracks)
        scoped_answer = await answer_request(
            self.bot, _DISCOVER_REQUEST, [member], ctx.responder.server_id
        )
        cached = Answer(scoped_answer.storable_tracks, understood=scoped_answer.public.understood)
        discovery = {"made_for": cache_key, "answer": msgspec.to_builtins(cached)}
        await asyncio.to_thread(self.bot.store.members.update_member, member, discovery=discovery)
        return scoped_answer
