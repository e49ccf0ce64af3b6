"""Autocomplete callbacks for the options of slash commands."""

from collections.abc import Iterable

from discord.app_commands import Choice

from playrec_db.catalog import FEATURES, NAMED_MOODS
from playrec_db.sources.services import find_links

from .client import Interaction
from .markdown import count_utf16_units, truncate_line

_MOOD_WORDS = [*NAMED_MOODS, *FEATURES, *(f"-{feature}" for feature in FEATURES)]


async def complete_songs(interaction: Interaction, text: str) -> list[Choice[str]]:
    """Suggest songs that match `text`."""
    return _build_choices(await _search_song_names(interaction, text))


async def complete_seeds(interaction: Interaction, text: str) -> list[Choice[str]]:
    """Complete the last song in `text`. Enter selects the first choice, so that is `text`."""
    head, last = _split_last(text, ";")
    names = await _search_song_names(interaction, last)
    return _build_choices([text, *(head + name for name in names)]) if names else []


async def complete_artists(interaction: Interaction, text: str) -> list[Choice[str]]:
    """Complete the last of the comma-separated artists in `text`."""
    bot = interaction.client
    head, last = _split_last(text, ",")
    if count_utf16_units(text) > 100:
        return []
    names = await bot.workers.run_completion(
        interaction.user.id, lambda: bot.catalog.search_artists(last, 25)
    )
    return _build_choices(head + name for name in names)


async def complete_moods(_interaction: Interaction, text: str) -> list[Choice[str]]:
    """Complete the last mood word in `text`, omitting words that it already has."""
    head, last = _split_last(text.lower(), " ")
    used = {word.lstrip("-") for word in head.split()}
    unused = [word for word in _MOOD_WORDS if word.lstrip("-") not in used]
    return _build_choices(head + word for word in unused if word.startswith(last))


async def complete_feedback(interaction: Interaction, text: str) -> list[Choice[str]]:
    """Suggest the names in the member's feedback that contain `text`."""
    bot, member_id = interaction.client, interaction.user.id
    feedback_items = await bot.workers.run_completion(
        member_id, lambda: bot.store.feedback.list_feedback(member_id)
    )
    return _filter_choices(text, (feedback.name for feedback in feedback_items))


async def complete_server_blocks(interaction: Interaction, text: str) -> list[Choice[str]]:
    """Suggest the server's blocked artists that contain `text`."""
    return _filter_choices(
        text, interaction.client.get_server_settings(interaction.guild_id).blocked_artists
    )


async def _search_song_names(interaction: Interaction, text: str) -> list[str]:
    if len(text.strip()) < 2 or count_utf16_units(text) > 100 or find_links(text):
        return []
    bot = interaction.client
    return await bot.workers.run_completion(
        interaction.user.id, lambda: list(map(str, bot.catalog.search(text, 15)))
    )


def _split_last(text: str, separator: str) -> tuple[str, str]:
    last = text.rpartition(separator)[2].lstrip()
    return text.removesuffix(last), last


def _filter_choices(text: str, names: Iterable[str]) -> list[Choice[str]]:
    return _build_choices(name for name in names if text.casefold() in name.casefold())


def _build_choices(texts: Iterable[str]) -> list[Choice[str]]:
    """Return up to 25 of `texts`. One over 100 characters is dropped: a prefix would not match."""
    valid_texts = dict.fromkeys(
        text for text in texts if text.strip() and count_utf16_units(text) <= 100
    )
    return [Choice(name=truncate_line(text, 100), value=text) for text in list(valid_texts)[:25]]
