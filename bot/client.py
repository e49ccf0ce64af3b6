"""The Discord client: the state that the cogs share, and admission control."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, Protocol, TypeAlias, cast

import discord
from discord.ext import commands

from playrec_db.catalog import Catalog
from playrec_db.sources.services import LinkReader

from .connection import build_network_options
from .rate_limiter import RateLimiter
from .recent_pages import RecentPages, get_replied_message, get_replied_page_id
from .responder import Responder, SilentRejectionError, log, log_error
from .settings import BotSettings
from .store import Store
from .store.members import Member
from .store.servers import ServerSettings
from .store.usage import Outcome
from .typos import suggest_command
from .workers import KeyedLocks, Workers

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
)
# The `extras` of a command that is exempt from a server's channel restriction.
ANY_CHANNEL = {"any_channel": True}

# After a mention these begin a request, such as "like a prayer", though they name a command.
_REQUEST = re.compile(r"\s*(?:like|similar to (?:#|th(?:is|at|ese)\b(?! \w))|similar #)", re.I)

Interaction: TypeAlias = discord.Interaction["PlayrecBot"]


def build_invite_url(application_id: int) -> str:
    """Return the URL that adds application `application_id` to a server."""
    return discord.utils.oauth_url(application_id, permissions=PERMISSIONS)


class Context(commands.Context["PlayrecBot"]):
    """A command's context, with the responder that replies to it."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.responder = Responder(self.interaction or self.message)

    @property
    def server_settings(self) -> ServerSettings:
        return self.bot.get_server_settings(self.responder.server_id)

    @property
    def is_mention(self) -> bool:
        return (self.prefix or "").startswith("<@")

    @property
    def replied_page_id(self) -> int | None:
        """The page of the bot's list that the message replies to."""
        return get_replied_page_id(self.message, self.me.id)

    @property
    def may_follow_up(self) -> bool:
        """Whether the message is conversation, and not a command that stands alone."""
        is_addressed = self.prefix == "" or self.is_mention
        return bool(self.replied_page_id) or (is_addressed and not self.is_named_command)

    @property
    def is_named_command(self) -> bool:
        return self.bot.get_command(self.invoked_with or "") is self.command

    @property
    def is_addressed_reply(self) -> bool:
        """Whether the message is a reply that is meant for the bot, though it has no prefix."""
        message = self.message
        if not get_replied_message(message) or not (message.content or message.attachments):
            return False
        # Only the typed mentions: `message.mentions` also has the author who is replied to.
        mentioned_ids = set(message.raw_mentions)
        return self.me.id in mentioned_ids or bool(self.replied_page_id and not mentioned_ids)

    @property
    def suggested_command(self) -> str | None:
        """The command that the unknown invoked word may be a typo of."""
        names = [command.name for command in self.bot.commands]
        return suggest_command(self.invoked_with or "", names, self.is_mention)

    @property
    def display_prefix(self) -> str:
        """The prefix to show in examples."""
        prefix_works = self.bot.settings.message_content and not self.interaction
        return self.bot.get_prefix_text(self.responder.server_id) if prefix_works else "/"

    async def invoke_recommend(self) -> None:
        """Pass all text after the mention to `recommend`, although it began with a command."""
        recommend = self.bot.get_command("recommend")
        assert recommend and self.prefix
        self.view.index = len(self.prefix)
        await recommend.invoke(self)


class PlayrecBot(commands.AutoShardedBot):
    """The client, with its catalog, store, link reader, workers and rate limiter."""

    def __init__(
        self,
        settings: BotSettings,
        catalog: Catalog,
        store: Store,
        links: LinkReader,
        cogs: Sequence[Callable[["PlayrecBot"], commands.Cog]],
    ) -> None:
        super().__init__(
            command_prefix=_get_prefixes,
            case_insensitive=True,
            strip_after_prefix=True,
            help_command=None,
            intents=discord.Intents(
                guilds=True, messages=True, message_content=settings.message_content
            ),
            allowed_mentions=discord.AllowedMentions.none(),
            activity=discord.Activity(type=discord.ActivityType.listening, name="/recommend"),
            max_messages=None,
            shard_count=settings.shard_count,
            **build_network_options(),
        )
        self.shard_ids = settings.shard_ids or None
        self.settings = settings
        self.catalog = catalog
        self.store = store
        self.links = links
        self.workers = Workers(settings.workers)
        self.limiter = RateLimiter(settings)
        self._cog_factories = cogs
        # Cached, since every message needs its server's prefix. A server belongs to one shard, so
        # no other process changes its settings.
        self._server_settings = store.servers.load_settings()
        self._locks = KeyedLocks()
        self.recent_pages = RecentPages()

    async def setup_hook(self) -> None:
        for cog_factory in self._cog_factories:
            await self.add_cog(cog_factory(self))
        self.add_check(self._check_command, call_once=True)
        if self.settings.has_first_shard:
            await self.tree.sync()

    async def on_ready(self) -> None:
        assert self.application_id
        log.info("Ready as %s in %d servers", self.user, len(self.guilds))
        if not self.guilds:
            log.info("Invite the bot to a server: %s", build_invite_url(self.application_id))

    async def get_context(self, origin: Any, /, *, cls: Any = Context) -> Any:
        ctx = await super().get_context(origin, cls=cls)
        # An unknown word after the prefix may be for another bot. After a mention it is for us.
        if ctx.is_mention and not ctx.command and not ctx.suggested_command:
            has_request = ctx.invoked_with or ctx.message.attachments
            ctx.command = self.get_command("recommend" if has_request else "help")
            ctx.view.undo()
        elif (
            ctx.is_mention and ctx.command and _REQUEST.match(ctx.message.content, len(ctx.prefix))
        ):
            ctx.command = self.get_command("recommend")
            ctx.view.index = len(ctx.prefix)
        elif ctx.prefix is None and ctx.is_addressed_reply:
            ctx.prefix, ctx.command = "", self.get_command("recommend")
        return ctx

    def get_lock(self, discord_id: int) -> asyncio.Lock:
        """Return the FIFO lock of the member, server or request `discord_id`."""
        return self._locks[discord_id]

    def get_server_settings(self, server_id: int | None) -> ServerSettings:
        """Return the settings of `server_id`, or the defaults if it is None or has none."""
        return self._server_settings.get(server_id or 0) or ServerSettings()

    async def update_server_settings(self, server_id: int, **changes: Any) -> None:
        """Apply `changes` to the settings of `server_id`, in the store and the cache."""
        async with self.get_lock(server_id):
            settings = replace(self.get_server_settings(server_id), **changes)
            await asyncio.to_thread(self.store.servers.save_settings, server_id, settings)
            self._server_settings[server_id] = settings

    def get_prefix_text(self, server_id: int | None) -> str:
        """Return the command prefix of `server_id`."""
        return self.get_server_settings(server_id).prefix or self.settings.prefix

    def check_admission(self, responder: Responder) -> None:
        """Raise RejectionError if `responder` is in a disallowed channel or on cooldown."""
        channel = responder.origin.channel
        parent = channel.parent if isinstance(channel, discord.Thread) else channel
        location_ids = {getattr(parent, "id", None), getattr(parent, "category_id", None)}
        allowed_ids = self.get_server_settings(responder.server_id).channel_ids
        if allowed_ids and location_ids.isdisjoint(allowed_ids):
            # Not by name, since Discord hides the names of some channels from a bot.
            mentions = " ".join(f"<#{channel_id}>" for channel_id in allowed_ids)
            raise SilentRejectionError(f"On this server I answer only in {mentions}.")
        self.limiter.check_cooldown(responder)

    @asynccontextmanager
    async def serve_member(
        self, responder: Responder, private: bool = False
    ) -> AsyncIterator[Member]:
        """Queue `responder` behind its member's earlier request, and yield the member's row.

        With `private`, a deferral is ephemeral.
        """
        async with self.limiter.reserve_queue_slot(responder, private):
            async with self.get_lock(responder.member_id):
                member = await asyncio.to_thread(
                    self.store.members.ensure_member, responder.member_id
                )
            async with self.workers.member_locks[member.member_id]:
                yield member

    async def finish_request(
        self, responder: Responder, kind: str, error: BaseException | None = None
    ) -> None:
        """Report any `error` through `responder`, then log and count the request under `kind`."""
        self.limiter.track_current_task()
        if error:
            await responder.send_error(error)
        event = responder.build_usage_event(kind, error)
        log.info("request kind=%s outcome=%s ms=%d", event.kind, event.outcome, event.milliseconds)
        # Silent rejections are not rate-limited, so they must cause no write.
        if isinstance(error, SilentRejectionError):
            return
        try:
            await asyncio.to_thread(self.store.usage.record_event, event)
        except Exception as store_error:
            if event.outcome is not Outcome.FAILED:
                log_error("A request could not be counted", store_error)

    def _check_command(self, ctx: Context) -> bool:
        assert ctx.command
        if (ctx.command.root_parent or ctx.command).extras == ANY_CHANNEL:
            self.limiter.check_cooldown(ctx.responder)
        else:
            self.check_admission(ctx.responder)
        return True


class Cog(commands.Cog):
    """The base class of the bot's cogs."""

    def __init__(self, bot: PlayrecBot) -> None:
        self.bot = bot


def _get_prefixes(bot: PlayrecBot, message: discord.Message) -> list[str]:
    guild = message.guild
    mentions = [mention.strip() for mention in commands.when_mentioned(bot, message)]
    # Discord's picker offers the bot's role under the bot's own name.
    if guild and guild.me:
        mentions += [role.mention for role in guild.me.roles if role.managed]
    return [*mentions, bot.get_prefix_text(guild.id if guild else None)]


# discord.py's command decorators, cast to signatures that mypy can solve.
Handler = Callable[..., Awaitable[None]]
CommandDecorator = Callable[..., Callable[[Handler], commands.HybridCommand[Any, ..., None]]]


class Group(Protocol):
    """A command group, as far as its subcommand decorator."""

    command: CommandDecorator


hybrid_command = cast(CommandDecorator, commands.hybrid_command)
hybrid_group = cast(Callable[..., Callable[[Handler], Group]], commands.hybrid_group)
