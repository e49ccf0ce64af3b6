"""The commands that look things up in the catalog."""

import io
from dataclasses import replace

import discord
from discord import app_commands

from playrec_db.catalog import Seeds, parse_request
from playrec_db.charts.profile import plot_profile
from playrec_db.errors import NotUnderstoodError, PlayrecError, StorageError
from playrec_db.types import Answer, Listener, RequestKind, Track

from .. import completion
from ..client import Cog, Context, hybrid_command
from ..embeds import CHART_FILENAME, build_artist_embeds, build_list_embeds, build_profile_embed
from ..feedback import build_track_ref
from ..missing_artists import record_missing_artists
from ..options import FILE_DESCRIPTION, MAX_COUNT
from ..privacy import LinkedAccountError
from ..service import fetch_member_seeds, load_listener, read_files

MAX_RESULTS = 10


class Lookups(Cog):
    """`search`, `artists` and `profile`."""

    @hybrid_command()
    @app_commands.describe(words="Words of a song's title or artist")
    @app_commands.autocomplete(words=completion.complete_songs)
    async def search(self, ctx: Context, *, words: str) -> None:
        """See which songs I know"""
        words = words.removeprefix("for ")
        async with self.bot.serve_member(ctx.responder) as member:
            matches = await self.bot.workers.run_job(
                lambda: self.bot.catalog.search(words, MAX_COUNT)
            )
            allowed = await self._filter_songs(ctx, matches.tracks)
        if not allowed:
            raise PlayrecError("I have no song to show for those words; try fewer, or others.")
        songs = Answer(
            tuple(replace(song, reason="") for song in allowed[:MAX_RESULTS]), understood=words
        )
        await ctx.responder.send_reply(
            embeds=build_list_embeds("Songs that match", songs, member.link_service)
        )

    @hybrid_command()
    @app_commands.describe(name="An artist")
    @app_commands.autocomplete(name=completion.complete_artists)
    async def artists(self, ctx: Context, *, name: str) -> None:
        """Artists like one artist"""
        bot, name = self.bot, name.removeprefix("like ").removeprefix("similar to ")
        async with bot.serve_member(ctx.responder) as member:
            try:
                names = await bot.workers.run_job(lambda: bot.catalog.find_artists(name))
            except PlayrecError as error:
                if not isinstance(error, StorageError):
                    await record_missing_artists(bot, member, ctx.responder.server_id, [name])
                raise
            candidates = await bot.workers.run_job(lambda: bot.catalog.artists(name, MAX_COUNT))
            blocks = (await load_listener(bot, [member], ctx.responder.server_id)).blocks
            playable = await self._filter_songs(
                ctx, tuple(artist.top_track for artist in candidates)
            )
        similar = [artist for artist in candidates if artist.name not in blocks][:MAX_RESULTS]
        embeds = build_artist_embeds(", ".join(names), similar, playable, member.link_service)
        await ctx.responder.send_reply(embeds=embeds)

    @hybrid_command()
    @app_commands.describe(
        playlist="A link or some songs. Leave it out for your own", file=FILE_DESCRIPTION
    )
    async def profile(
        self, ctx: Context, *, playlist: str = "", file: discord.Attachment | None = None
    ) -> None:
        """A playlist's type, its top artists, and its sound against the catalog's"""
        bot = self.bot
        async with bot.serve_member(ctx.responder) as member:
            is_personal = not playlist and not ctx.message.attachments
            is_confidential = is_personal and member.account is not None
            if is_confidential:
                ctx.responder.request_privacy()
            files = await read_files(bot, ctx.message.attachments)
            seeds: Seeds = (
                await fetch_member_seeds(bot, member) if is_personal else [playlist, *files]
            )
            request = await bot.catalog.read_links(
                parse_request(RequestKind.RECOMMEND, seeds), bot.links
            )
            try:
                result = await bot.workers.run_job(lambda: bot.catalog.profile(request))
            except NotUnderstoodError as error:
                if is_confidential:
                    raise LinkedAccountError(str(error)) from None
                raise
            charts = []
            if result.features:
                label = "You" if is_personal else "These songs"
                png = await bot.workers.run_job(
                    lambda: plot_profile(result.features, result.catalog_features, label)
                )
                charts.append(discord.File(io.BytesIO(png), CHART_FILENAME))
        embed = build_profile_embed("Your profile" if is_personal else "Profile", result)
        if is_confidential and not ctx.responder.is_private:
            await _send_direct_message(ctx, embed, charts)
        else:
            await ctx.responder.send_reply(embed=embed, files=charts)

    async def _filter_songs(self, ctx: Context, songs: tuple[Track, ...]) -> list[Track]:
        """Return the `songs` that pass the clean filter and artist blocks of `ctx`'s server."""
        server = ctx.server_settings
        if not songs or not (server.clean or server.blocked_artists):
            return list(songs)
        answer = await self.bot.workers.run_job(
            lambda: self.bot.catalog.recommend(
                method="popular",
                among=[build_track_ref(song.artist, song.title) for song in songs],
                n=len(songs),
                per_artist=len(songs),
                clean=server.clean,
                listener=Listener(blocks=server.blocked_artists),
            )
        )
        return sorted(answer.tracks, key=lambda song: song.among_index or 0)


async def _send_direct_message(
    ctx: Context, embed: discord.Embed, files: list[discord.File]
) -> None:
    """Send `embed` and `files` to the author of `ctx`, and say so in the channel."""
    try:
        await ctx.author.send(embed=embed, files=files)
    except discord.Forbidden:
        raise PlayrecError(
            "Your profile shows what you play, and I can't send you a direct message. "
            "Use `/profile`, which only you will see."
        ) from None
    await ctx.responder.send_reply(
        "Your profile shows what you play, so I sent it to you in private."
    )
