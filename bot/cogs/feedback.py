"""The commands that add feedback, and show or erase a member's stored data."""

import asyncio
import io
from collections.abc import Iterator

import discord
from discord import app_commands

from playrec_db.catalog import get_tracks, parse_references, parse_request
from playrec_db.errors import PlayrecError, StorageError
from playrec_db.sources.services import get_listening_services, get_song_services
from playrec_db.types import RequestKind, TrackRef

from .. import completion
from ..client import ANY_CHANNEL, Cog, Context, hybrid_command
from ..embeds import COLOUR, format_name_list
from ..feedback import build_feedback, save_feedback
from ..follow_ups import load_previous_list
from ..markdown import escape_markdown, format_count
from ..missing_artists import record_missing_artists
from ..privacy import NOT_ERASED_MESSAGE
from ..store import Store
from ..store.history import HISTORY_RETENTION
from ..store.members import Feedback, FeedbackType, Member
from ..stored_request import StoredRequest

_SONG_DESCRIPTION = "A song's name or link, or its number in your latest list"
# So many of the longest names fit in a field of an embed.
_MAX_INLINE_NAMES = 6
_HEADINGS = {
    FeedbackType.LIKE: "Likes",
    FeedbackType.DISLIKE: "Dislikes",
    FeedbackType.BLOCK: "Blocked artists",
}


class FeedbackCommands(Cog):
    """`like`, `dislike`, `block`, `undo`, `memory` and `forget`."""

    @hybrid_command()
    @app_commands.describe(song=_SONG_DESCRIPTION)
    @app_commands.autocomplete(song=completion.complete_songs)
    async def like(self, ctx: Context, *, song: str) -> None:
        """Lean your lists towards a song"""
        await _rate_song(ctx, FeedbackType.LIKE, song)

    @hybrid_command()
    @app_commands.describe(song=_SONG_DESCRIPTION)
    @app_commands.autocomplete(song=completion.complete_songs)
    async def dislike(self, ctx: Context, *, song: str) -> None:
        """Keep a song out of your lists, and get less of its artist"""
        await _rate_song(ctx, FeedbackType.DISLIKE, song)

    @hybrid_command()
    @app_commands.describe(artist="One artist, or several parted by commas")
    @app_commands.autocomplete(artist=completion.complete_artists)
    async def block(self, ctx: Context, *, artist: str) -> None:
        """Keep an artist out of your lists"""
        async with self.bot.serve_member(ctx.responder, private=True) as member:
            names = await self.bot.workers.run_job(lambda: self.bot.catalog.find_artists(artist))
            # A mention such as "block party" may be a request, so it must spell the names in full.
            if ctx.is_mention and any(name.casefold() not in artist.casefold() for name in names):
                raise PlayrecError(f"To block {', '.join(names)}, write the name in full.")
            blocks = [build_feedback(FeedbackType.BLOCK, name) for name in names]
            confirmation = await save_feedback(self.bot.store, member, blocks)
        await ctx.responder.send_reply(confirmation, private=True)

    @hybrid_command(aliases=["taste"])
    async def memory(self, ctx: Context) -> None:
        """See what I keep about you"""
        bot, member_id = self.bot, ctx.author.id
        # Not `serve_member`, which would store the id of a member who has been forgotten.
        async with (
            bot.limiter.reserve_queue_slot(ctx.responder, private=True),
            bot.workers.member_locks[member_id],
        ):
            embed, lines = await bot.workers.run_job(
                lambda: _describe_member_data(bot.store, member_id, ctx.responder.can_be_private)
            )
        files = [discord.File(io.BytesIO("\n".join(lines).encode()), "memory.txt")] if lines else []
        await ctx.responder.send_reply(embed=embed, files=files, private=True)

    @hybrid_command(aliases=["unblock"])
    @app_commands.describe(name="The song or artist; leave it out for your latest")
    @app_commands.autocomplete(name=completion.complete_feedback)
    async def undo(self, ctx: Context, *, name: str = "") -> None:
        """Take back a like, a dislike or a block"""
        repository = ctx.bot.store.feedback
        if name:
            removed = [
                _find_feedback(
                    await asyncio.to_thread(repository.list_feedback, ctx.author.id), name
                )
            ]
            await asyncio.to_thread(repository.remove_feedback, ctx.author.id, removed[0])
        elif not (removed := await asyncio.to_thread(repository.remove_latest, ctx.author.id)):
            raise PlayrecError("You have no like, dislike or block to take back.")
        names = escape_markdown(", ".join(feedback.name for feedback in removed), 800)
        confirmation = f"Took back your {removed[0].feedback_type} of **{names}**."
        await ctx.responder.send_reply(confirmation, private=True)

    @hybrid_command(extras=ANY_CHANNEL)
    async def forget(self, ctx: Context) -> None:
        """Erase everything that I keep about you"""
        if ctx.view.read_rest().strip().lower() not in ("", "me", "all", "everything"):
            raise PlayrecError("forget erases everything. To take back one thing, use undo.")
        async with (
            ctx.responder.acknowledge_if_slow(private=True),
            self.bot.get_lock(ctx.author.id),
        ):
            self.bot.recent_pages.delete_member(ctx.author.id)
            is_erased = await asyncio.to_thread(ctx.bot.store.delete_member, ctx.author.id)
        await ctx.responder.send_reply(
            "Done. I keep nothing about you now."
            if is_erased
            else f"I no longer use anything about you. {NOT_ERASED_MESSAGE}",
            private=True,
        )


async def _rate_song(ctx: Context, feedback_type: FeedbackType, text: str) -> None:
    """Resolve `text` to one song, and store feedback of `feedback_type` for it."""
    bot, note = ctx.bot, ""
    if parse_references(text):
        await _rate_listed_songs(ctx, feedback_type, text)
        return
    async with bot.serve_member(ctx.responder, private=True) as member:
        [seed_input] = (
            await bot.catalog.read_links(parse_request(RequestKind.SIMILAR, text), bot.links)
        ).inputs
        seeds: list[str | TrackRef] = [*seed_input.phrases, *seed_input.playlist.tracks]
        if len(seeds) != 1:
            raise PlayrecError("Name one song, by its name or its link.")
        try:
            song = await bot.workers.run_job(lambda: bot.catalog.find_song(seeds[0]))
        except PlayrecError as error:
            song = TrackRef.parse(seeds[0]) if isinstance(seeds[0], str) else seeds[0]
            if isinstance(error, StorageError) or not (song.artists and song.title):
                raise
            note = " I don't know that artist yet, so it counts once I do."
            if seed_input.phrases:
                await record_missing_artists(bot, member, ctx.responder.server_id, song.artists)
        feedback = build_feedback(feedback_type, song.artists[0], song.title or "")
        confirmation = await save_feedback(bot.store, member, [feedback])
    await ctx.responder.send_reply(confirmation + note, private=True)


async def _rate_listed_songs(ctx: Context, feedback_type: FeedbackType, text: str) -> None:
    """Store feedback of `feedback_type` for the songs whose ranks are in `text`."""
    async with ctx.bot.serve_member(ctx.responder, private=True) as member:
        if not (previous := await load_previous_list(ctx, member)):
            raise PlayrecError(
                f"I have no recent list of yours here to find “{text[:40]}” in. Send this as a "
                "reply to a list, or write a song as Artist - Title."
            )
        feedback_items = [
            build_feedback(feedback_type, track.artist, track.title)
            for track in get_tracks(previous.context, parse_references(text))
        ]
        confirmation = await save_feedback(ctx.bot.store, member, feedback_items)
    ctx.responder.like_count = len(feedback_items) if feedback_type is FeedbackType.LIKE else 0
    await ctx.responder.send_reply(confirmation, private=True)


def _describe_member_data(
    store: Store, member_id: int, is_private: bool
) -> tuple[discord.Embed, list[str]]:
    """Return a summary of the data of `member_id` in `store`, and the lines of an attachment.

    Requests, shown songs and the account name are included only if `is_private`.
    """
    feedback_items, shown = (
        store.feedback.list_feedback(member_id),
        store.history.list_shown_songs(member_id),
    )
    requests = [StoredRequest.from_json(item) for item in store.history.list_requests(member_id)]
    embed = discord.Embed(
        colour=COLOUR,
        title="What I keep about you",
        description="`/memory` lists it all in a file. `/undo` takes back one like, dislike or "
        "block, and `/forget` erases everything.",
    )
    for feedback_type, heading in _HEADINGS.items():
        names = [
            feedback.name for feedback in feedback_items if feedback.feedback_type is feedback_type
        ]
        embed.add_field(name=heading, value=format_name_list(names), inline=False)
    other_lines = [
        f"{format_count(store.history.count_pages(member_id), 'list')} and "
        f"{format_count(len(requests), 'request')}, for the buttons, "
        f"for up to {HISTORY_RETENTION.days} days",
        f"{format_count(len(shown), 'song')} that you were shown, so that discover skips them",
    ]
    if blend_count := store.blends.count_blends(member_id):
        other_lines.append(f"That you joined {format_count(blend_count, 'blend')}")
    if hash_count := store.usage.count_hashes(member_id):
        other_lines.append(
            f"A hash, not the text, of {format_count(hash_count, 'name')} that I didn't know"
        )
    if member := store.members.find_member(member_id):
        other_lines += _describe_settings(member, is_private)
    embed.add_field(name="Also", value="\n".join(other_lines), inline=False)
    feedback_lines = [f"{feedback.feedback_type}: {feedback.name}" for feedback in feedback_items]
    if not is_private:
        return embed, feedback_lines if len(feedback_lines) > _MAX_INLINE_NAMES else []
    return embed, [
        *feedback_lines,
        *(f"asked: {request.kind} {request.text}" for request in requests),
        *(f"attached: {song}" for item in requests for file in item.files for song in file.tracks),
        *dict.fromkeys(
            f"continued from: {seed}"
            for request in requests
            for subject in (request.context.subjects if request.context else ())
            for seed in (*subject.phrases, *subject.links, *subject.tracks)
        ),
        *(f"shown: {artist} - {title}" for artist, title in shown),
    ]


def _describe_settings(member: Member, is_private: bool) -> Iterator[str]:
    if member.account and is_private:
        service, name = member.account
        yield f"Your name on {get_listening_services()[service]}: {escape_markdown(name, 80)}"
    elif member.account:
        yield "The name of your linked account, which `/memory` shows to you alone"
    if member.link_service:
        yield f"That your songs open in {get_song_services()[member.link_service]}"
    if member.discovery:
        yield "Your latest discover list"


def _find_feedback(feedback_items: list[Feedback], text: str) -> Feedback:
    name = text.casefold()
    exact = [item for item in feedback_items if item.name.casefold() == name]
    matches = exact or [item for item in feedback_items if name in item.name.casefold()]
    if not matches:
        raise PlayrecError("I keep no such like, dislike or block; memory shows what I have.")
    if not exact and len(matches) > 1:
        raise PlayrecError(f"That fits {len(matches)} things; give the whole name, as in memory.")
    return matches[0]
