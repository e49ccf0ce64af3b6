"""Starts the bot, and stops it cleanly."""

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path

import aiohttp
import discord

from playrec_db.catalog import Catalog
from playrec_db.errors import PlayrecError
from playrec_db.sources.services import LinkReader, LinkSettings

from .client import PlayrecBot
from .cogs.accounts import Accounts
from .cogs.admin import Admin
from .cogs.blend import BlendCommands
from .cogs.buttons import Buttons
from .cogs.feedback import FeedbackCommands
from .cogs.help import Help
from .cogs.lookups import Lookups
from .cogs.music import Music
from .cogs.outcomes import CommandEvents
from .cogs.scheduler import Scheduler
from .connection import INTENT_ADVICE, check_intent, watch_authorization
from .guide import get_examples
from .responder import log
from .settings import BotSettings, ConfigurationError
from .store import Store

COGS = (
    Music,
    BlendCommands,
    Lookups,
    FeedbackCommands,
    Accounts,
    Admin,
    Help,
    Buttons,
    CommandEvents,
    Scheduler,
)
DRAIN_TIMEOUT_SECONDS = 15
# EX_CONFIG, after which the systemd unit does not restart: Discord resets a token that is used
# to connect a thousand times in a day.
CONFIGURATION_EXIT_CODE = 78
# The bot never joins a voice channel.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


def run_bot(catalog_path: Path) -> None:
    """Serve the catalog at `catalog_path` until SIGINT or SIGTERM."""
    settings = BotSettings()
    token = settings.token
    discord.utils.setup_logging()
    logging.getLogger("alembic").setLevel(logging.WARNING)
    # Windows has no signal handlers for the loop, so there Ctrl-C arrives as this exception.
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve_until_stopped(catalog_path, settings, token))


@asynccontextmanager
async def open_bot(catalog_path: Path, settings: BotSettings) -> AsyncIterator[PlayrecBot]:
    """Yield an unconnected bot for `catalog_path` and `settings`, and close its resources after."""
    with (
        Catalog(catalog_path) as catalog,
        closing(Store(settings.get_store_url(catalog_path))) as store,
    ):
        catalog.warm_up()
        # The last run may have stopped with an erasure pending.
        store.eraser.erase_deleted_rows()
        async with LinkReader(LinkSettings()) as reader:
            bot = PlayrecBot(settings, catalog, store, reader, COGS)
            with closing(bot.workers):
                yield bot


async def _serve_until_stopped(catalog_path: Path, settings: BotSettings, token: str) -> None:
    async with open_bot(catalog_path, settings) as bot, bot:
        await get_examples(bot.catalog)
        stop_event = asyncio.Event()
        with suppress(NotImplementedError):
            for signal_number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(signal_number, stop_event.set)
        gateway_task = asyncio.create_task(_connect_gateway(bot, token))
        watch_task = asyncio.create_task(watch_authorization(bot, settings))
        tasks = [gateway_task, watch_task, asyncio.create_task(stop_event.wait())]
        try:
            finished, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            with translate_discord_errors():
                for task in finished:
                    task.result()
            log.info("Stopping after the pending replies are sent")
            await bot.limiter.drain(DRAIN_TIMEOUT_SECONDS)
        finally:
            for task in tasks:
                task.cancel()


async def _connect_gateway(bot: PlayrecBot, token: str) -> None:
    await bot.login(token)
    check_intent(bot.settings, bot.application_flags)
    await bot.connect()


@contextmanager
def translate_discord_errors() -> Iterator[None]:
    """Raise a PlayrecError that names the next step for a failure to connect to Discord."""
    token_error = ConfigurationError(
        "Discord refused the token; press Reset Token on the application's Bot page "
        "and put the new one in PLAYREC_DISCORD_TOKEN."
    )
    try:
        yield
    except discord.LoginFailure:
        raise token_error from None
    except discord.PrivilegedIntentsRequired:
        raise ConfigurationError(INTENT_ADVICE) from None
    except discord.ConnectionClosed as error:
        if error.code == 4004:
            raise token_error from None
        raise ConfigurationError(
            f"Discord closed the connection permanently (code {error.code}); "
            "check PLAYREC_SHARD_COUNT, or unset it."
        ) from None
    except (aiohttp.ClientError, OSError, discord.HTTPException, discord.GatewayNotFound) as error:
        raise PlayrecError(
            f"Discord cannot be reached ({type(error).__name__}); check the network and try again."
        ) from None
