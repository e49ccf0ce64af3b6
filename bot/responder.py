"""Replies to one request: a message, a slash command or a component interaction."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import discord
from discord.ext import commands

from playrec_db.errors import PlayrecError, StorageError

from .markdown import escape_message
from .privacy import LinkedAccountError
from .store.members import MemberDeletedError
from .store.usage import Outcome, UsageEvent

log = logging.getLogger("playrec.bot")

# Discord gives an interaction three seconds. A faster reply saves the round trip of deferring.
ACK_DELAY_SECONDS = 1.0
INTERNAL_ERROR_MESSAGE = (
    "Sorry, something went wrong on my side. It is in my log; please try again later."
)


class RejectionError(PlayrecError, commands.CheckFailure):
    """A failed admission check. Its message is sent unescaped, so it must quote no user input."""


class SilentRejectionError(RejectionError):
    """A rejection that is sent only as an ephemeral reply, never to a channel."""


class Responder:
    """Sends the replies to `origin`, and tracks their visibility and the request's statistics."""

    def __init__(self, origin: discord.Message | discord.Interaction[Any]) -> None:
        self.origin = origin
        # Counted for the statistics.
        self.list_count = 0
        self.like_count = 0
        # Buttons with alternative interpretations, to attach to an error message.
        self.suggestions: discord.ui.View | None = None
        self._start_time = time.perf_counter()
        # True if only the member sees any reply: to a direct message, or after `request_privacy`.
        # An interaction outside a server may come from a conversation with another user.
        self.is_private = isinstance(origin, discord.Message) and origin.guild is None
        # Whether the pending deferral is ephemeral; None if there is none.
        self._is_placeholder_private: bool | None = None
        self._has_replied = False
        self._sent_message: discord.Message | None = None

    @property
    def member_id(self) -> int:
        origin = self.origin
        return origin.author.id if isinstance(origin, discord.Message) else origin.user.id

    @property
    def server_id(self) -> int | None:
        return self.origin.guild.id if self.origin.guild else None

    @property
    def can_be_private(self) -> bool:
        return self.is_private or not isinstance(self.origin, discord.Message)

    def request_privacy(self) -> None:
        """Make every reply private, if Discord allows it; `is_private` gives the result."""
        self.is_private = self.can_be_private

    @asynccontextmanager
    async def acknowledge_if_slow(self, private: bool = False) -> AsyncIterator[None]:
        """Defer, or show typing, if the block is slow. With `private`, defer ephemerally."""
        ack_tasks: list[asyncio.Task[None]] = []
        timer = asyncio.get_running_loop().call_later(
            ACK_DELAY_SECONDS,
            lambda: ack_tasks.append(
                asyncio.create_task(self._acknowledge(private or self.is_private))
            ),
        )
        try:
            yield
        finally:
            timer.cancel()
            for ack_task in ack_tasks:
                # A reply must follow its deferral, but has no reason to wait for "is typing".
                if isinstance(self.origin, discord.Message):
                    ack_task.cancel()
                else:
                    await ack_task

    async def _acknowledge(self, private: bool) -> None:
        with suppress(discord.HTTPException):
            if isinstance(self.origin, discord.Message):
                await self.origin.channel.typing()
            elif not self.origin.response.is_done():
                await self.origin.response.defer(thinking=True, ephemeral=private)
                self._is_placeholder_private = private

    async def send_reply(
        self, content: str | None = None, *, private: bool = False, **parts: Any
    ) -> None:
        """Send `content` with discord.py's keywords `parts`; only interactions use `private`."""
        origin, private = self.origin, private or self.is_private
        if isinstance(origin, discord.Message):
            self._sent_message = await _reply_to_message(origin, content, parts)
        elif not origin.response.is_done():
            await origin.response.send_message(content, ephemeral=private, **parts)
        elif self._is_placeholder_private is None:
            await origin.followup.send(content or "", ephemeral=private, **parts)
        elif private and not self._is_placeholder_private:
            # Discord would put this in the public placeholder's place, and may refuse a follow-up
            # to a placeholder that was deleted unanswered.
            await origin.edit_original_response(content="…")
            self._sent_message = await origin.followup.send(
                content or "", ephemeral=True, wait=True, **parts
            )
            await origin.delete_original_response()
        else:
            attachments = parts.pop("files", [])
            await origin.edit_original_response(content=content, attachments=attachments, **parts)
        self._is_placeholder_private = None
        self._has_replied = True

    async def edit_reply(self, **parts: Any) -> None:
        """Replace `parts` of the message that `send_reply` sent."""
        if self._sent_message:
            await self._sent_message.edit(**parts)
        elif not isinstance(self.origin, discord.Message):
            await self.origin.edit_original_response(**parts)

    async def send_error(self, error: BaseException) -> None:
        """Send the message of a user's `error`. Log an internal one, and send a generic message."""
        if isinstance(error, SilentRejectionError) and isinstance(self.origin, discord.Message):
            return
        if _classify_outcome(error) is Outcome.FAILED:
            log_error("A request failed", error)
            if self._has_replied:
                return  # An error message would contradict the reply.
            text = INTERNAL_ERROR_MESSAGE
        elif isinstance(error, LinkedAccountError) and not self.can_be_private:
            text = error.public_message
        else:
            text = (
                str(error) if isinstance(error, RejectionError) else escape_message(str(error), 900)
            )
        parts = {"view": self.suggestions} if self.suggestions else {}
        try:
            await self.send_reply(text, private=True, **parts)
        except discord.HTTPException as send_error:
            log.warning("Discord refused a reply: %s", send_error)

    def build_usage_event(self, kind: str, error: BaseException | None) -> UsageEvent:
        """Return the statistics of this request of `kind`, which ended with `error` or None."""
        milliseconds = round((time.perf_counter() - self._start_time) * 1000)
        outcome = _classify_outcome(error)
        return UsageEvent(
            self.server_id, kind, outcome, milliseconds, self.list_count, self.like_count
        )


def log_error(log_message: str, error: BaseException) -> None:
    """Log `error` under `log_message`, with a traceback unless it is a PlayrecError."""
    if isinstance(error, PlayrecError):
        log.error("%s: %s", log_message, error)
    else:
        log.error("%s", log_message, exc_info=error)


@contextmanager
def suppress_errors(log_message: str) -> Iterator[None]:
    """Log an exception under `log_message`, for work that the reply does not depend on."""
    try:
        yield
    except MemberDeletedError:
        pass
    except Exception as error:
        log_error(log_message, error)


def _classify_outcome(error: BaseException | None) -> Outcome:
    match error:
        case None:
            return Outcome.ANSWERED
        case RejectionError():
            return Outcome.TURNED_AWAY
        case PlayrecError() if not isinstance(error, StorageError):
            return Outcome.REFUSED
    return Outcome.FAILED


async def _reply_to_message(
    message: discord.Message, content: str | None, parts: dict[str, Any]
) -> discord.Message:
    me = message.guild.me if message.guild else None
    permissions = message.channel.permissions_for(me) if me else discord.Permissions.text()
    if parts.keys() & {"embed", "embeds"} and not permissions.embed_links:
        raise RejectionError("I need the Embed Links permission here; ask an admin for it.")
    if parts.get("files") and not permissions.attach_files:
        raise RejectionError("I need the Attach Files permission here; ask an admin for it.")
    if permissions.read_message_history:
        parts["reference"] = message.to_reference(fail_if_not_exists=False)
    return await message.channel.send(content, **parts)
