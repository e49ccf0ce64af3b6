"""Finds the page of a list that a message refers to: by its reply, or by its author and time."""

from datetime import datetime, timedelta

import discord

from .components import parse_custom_id
from .responder import Responder

FOLLOW_UP_TIMEOUT = timedelta(minutes=10)


class RecentPages:
    """Each member's latest page in each channel. It is in memory only, and a restart clears it."""

    def __init__(self) -> None:
        # The page's id and time, by member and channel, oldest first.
        self._pages: dict[tuple[int, int | None], tuple[int, datetime]] = {}

    def add_page(self, responder: Responder, page_id: int) -> None:
        """Record that `responder` sent page `page_id`, and drop the entries that have expired."""
        key, now = _get_key(responder), responder.origin.created_at
        self._pages.pop(key, None)
        self._pages[key] = (page_id, now)
        while now - self._pages[oldest := next(iter(self._pages))][1] > FOLLOW_UP_TIMEOUT:
            del self._pages[oldest]

    def get_page_id(self, responder: Responder) -> int | None:
        """Return the latest page of the member and channel of `responder`, unless it expired."""
        page_id, sent_at = self._pages.get(_get_key(responder), (None, None))
        is_recent = sent_at and responder.origin.created_at - sent_at <= FOLLOW_UP_TIMEOUT
        return page_id if is_recent else None

    def delete_member(self, member_id: int) -> None:
        """Drop the entries of `member_id`."""
        self._pages = {key: page for key, page in self._pages.items() if key[0] != member_id}


def get_replied_message(message: discord.Message) -> discord.Message | None:
    """Return the message that `message` replies to, which Discord sends along with it."""
    resolved = message.reference and message.reference.resolved
    return resolved if isinstance(resolved, discord.Message) else None


def get_replied_page_id(message: discord.Message, bot_id: int) -> int | None:
    """Return the id of the page that `message` replies to, if user `bot_id` sent one.

    A bot sees the components of its own messages even without the message content intent.
    """
    replied = get_replied_message(message)
    for row in replied.components if replied and replied.author.id == bot_id else ():
        for component in getattr(row, "children", ()):
            match parse_custom_id(component.custom_id or ""):
                case ["export", page_id]:
                    return int(page_id)
    return None


def _get_key(responder: Responder) -> tuple[int, int | None]:
    channel = responder.origin.channel
    return responder.member_id, channel.id if channel else None
