"""The bot's periodic tasks."""

import asyncio
from datetime import UTC, datetime

from discord.ext import tasks

from ..client import Cog
from ..guide import get_examples
from ..responder import log, log_error, suppress_errors
from ..weekly import post_if_due


class Scheduler(Cog):
    """Runs expiry, erasure retries, weekly posts and the refresh of help examples."""

    async def cog_load(self) -> None:
        if self.bot.settings.has_first_shard:
            self._delete_expired_rows.start()
        self._post_weekly_lists.start()
        self._refresh_examples.start()
        self._retry_erasure.start()

    async def cog_unload(self) -> None:
        self._delete_expired_rows.cancel()
        self._post_weekly_lists.cancel()
        self._refresh_examples.cancel()
        self._retry_erasure.cancel()

    @tasks.loop(hours=1)
    async def _delete_expired_rows(self) -> None:
        try:
            await asyncio.to_thread(self.bot.store.delete_expired_rows, datetime.now(UTC))
        except Exception as error:
            log_error("Old lists could not be erased; the next try is in an hour", error)

    @tasks.loop(minutes=1)
    async def _retry_erasure(self) -> None:
        eraser = self.bot.store.eraser
        with suppress_errors("Deleted rows could not be erased"):
            if eraser.is_pending and not await asyncio.to_thread(eraser.erase_deleted_rows):
                log.warning(
                    "Deleted rows are still in %s: another program has a transaction open, "
                    "the disk is full, or the file has just been rewritten. "
                    "The next try is in a minute.",
                    self.bot.store,
                )

    @tasks.loop(minutes=10)
    async def _post_weekly_lists(self) -> None:
        await self.bot.wait_until_ready()
        for guild in self.bot.guilds:
            try:
                await post_if_due(self.bot, guild, datetime.now(UTC))
            except Exception as error:
                log_error(f"The weekly list of server {guild.id} could not be posted", error)

    @tasks.loop(minutes=1)
    async def _refresh_examples(self) -> None:
        """Open a retrained catalog and build its examples before a request needs them."""
        if self._refresh_examples.current_loop:
            try:
                await get_examples(self.bot.catalog)
            except Exception as error:
                log_error("The catalog cannot be read", error)
