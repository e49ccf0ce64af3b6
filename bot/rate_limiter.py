"""Per-member cooldowns, the bounded request queue, and draining at shutdown."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from discord.ext.commands import CooldownMapping

from .markdown import format_count
from .responder import RejectionError, Responder, SilentRejectionError
from .settings import BotSettings

# So that one member's slow links cannot fill the queue.
MAX_QUEUED_PER_MEMBER = 2


class RateLimiter:
    """Admits or rejects requests, and tracks the tasks that have yet to reply."""

    def __init__(self, settings: BotSettings) -> None:
        self._queue_size = settings.queue_size
        self._queued_member_ids: list[int] = []
        self._requests = _build_cooldown(settings.cooldown_requests, settings.cooldown_seconds)
        self._warnings = _build_cooldown(1, settings.cooldown_seconds)
        self._pending_tasks: set[asyncio.Task[object]] = set()
        self._is_stopping = False

    def check_cooldown(self, responder: Responder) -> None:
        """Count a request against the cooldown of `responder`'s member; raise if it is exceeded."""
        if self._is_stopping:
            raise RejectionError("I'm restarting. Try again in a minute.")
        member_id, sent_at = responder.member_id, responder.origin.created_at.timestamp()
        if retry_after := self._requests.update_rate_limit(member_id, sent_at):
            was_warned = self._warnings.update_rate_limit(member_id, sent_at)
            seconds = format_count(int(retry_after) + 1, "second")
            error_type = SilentRejectionError if was_warned else RejectionError
            raise error_type(f"I'm busy keeping up with you. Try again in {seconds}.")
        self.track_current_task()

    def track_current_task(self) -> None:
        """Make `drain` wait for the current task."""
        if task := asyncio.current_task():
            self._pending_tasks.add(task)
            task.add_done_callback(self._pending_tasks.discard)

    @asynccontextmanager
    async def reserve_queue_slot(
        self, responder: Responder, private: bool = False
    ) -> AsyncIterator[None]:
        """Hold a queue slot for `responder`, or raise. With `private`, a deferral is ephemeral."""
        member_id = responder.member_id
        if len(self._queued_member_ids) >= self._queue_size:
            raise RejectionError("I'm busy right now. Try again in a few seconds.")
        if self._queued_member_ids.count(member_id) >= MAX_QUEUED_PER_MEMBER:
            raise RejectionError("I'm busy with your last requests. Try again once I've answered.")
        self._queued_member_ids.append(member_id)
        try:
            async with responder.acknowledge_if_slow(private):
                yield
        finally:
            self._queued_member_ids.remove(member_id)

    async def drain(self, timeout_seconds: float) -> None:
        """Reject new requests, and wait up to `timeout_seconds` for pending replies."""
        self._is_stopping = True
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_seconds):
                # A command's error handler is a new task, which starts as the command's task ends.
                while self._pending_tasks:
                    await asyncio.wait(self._pending_tasks)


def _build_cooldown(rate: int, seconds: int) -> CooldownMapping[int]:
    return CooldownMapping.from_cooldown(rate, seconds, lambda member_id: member_id)
