"""Counts the artists that members ask for and the catalog lacks."""

import asyncio
from collections.abc import Iterable, Sequence

from playrec_db.types import RequestKind, TrackRef

from .client import PlayrecBot
from .responder import suppress_errors
from .service import parse_stored_request
from .store.members import Member
from .stored_request import StoredRequest

_MAX_NAME_WORDS = 4
_ERROR_MESSAGE = "Missing artists could not be counted"


async def count_missing_artists(
    bot: PlayrecBot,
    member: Member,
    server_id: int | None,
    request: StoredRequest,
    unmatched: Sequence[str] | None = None,
) -> None:
    """Count the unknown artists typed or attached in `request`, but none from a link.

    `unmatched` holds the seeds that matched nothing; None means all of them.
    """
    with suppress_errors(_ERROR_MESSAGE):
        parsed_request = parse_stored_request(request)
        artists = await bot.workers.run_job(
            lambda: bot.catalog.find_unknown_artists(parsed_request)
        )
        phrases = {phrase for seed_input in parsed_request.inputs for phrase in seed_input.phrases}
        if request.kind not in (RequestKind.SIMILAR, RequestKind.PATH, RequestKind.MOOD):
            unknown = phrases if unmatched is None else phrases.intersection(unmatched)
            artists += filter(_is_name_like, sorted(unknown))
        await record_missing_artists(bot, member, server_id, artists)


async def record_missing_artists(
    bot: PlayrecBot, member: Member, server_id: int | None, names: Iterable[str]
) -> None:
    """Record that `member` asked for `names`. A failure is logged, and changes no reply."""
    with suppress_errors(_ERROR_MESSAGE):
        await asyncio.to_thread(bot.store.usage.record_missing_artists, member, server_id, names)


def _is_name_like(phrase: str) -> bool:
    words = phrase.split()
    if not 1 <= len(words) <= _MAX_NAME_WORDS:
        return False
    return words[0][0].isupper() and words[-1][0].isupper() and not TrackRef.parse(phrase).artists
