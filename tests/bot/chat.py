"""A simulated Discord server that runs the real bot, and parsers for its replies."""

import re
from contextlib import asynccontextmanager

import discord
import simcord

from bot.run import open_bot
from bot.settings import BotSettings

_SONG_LINE = re.compile(r"^` ?\d+` (.*) – (.*)$", re.MULTILINE)


class Chat:
    def __init__(self, env, catalog):
        self.env = env
        self.catalog = catalog
        self.guild = env.create_guild()
        self.channel = self.guild.create_text_channel("music")
        self.ann, self.bob = self.add_member("ann"), self.add_member("bob")
        managers = self.guild.create_role(
            "Mods", permissions=discord.Permissions(manage_guild=True)
        )
        self.admin = self.add_member("admin", roles=[managers])

    def add_member(self, name, **options):
        return self.guild.add_member(self.env.create_user(name), **options)

    async def send(self, text, by=None, channel=None, **options):
        """Send `text`, and return the bot's reply or None."""
        channel = channel or self.channel
        sent = await (by or self.ann).send(channel, text, **options)
        return None if channel.last_message.id == sent.id else channel.last_message

    async def send_slash(self, name, /, by=None, **options):
        return get_last_response(await (by or self.ann).slash(self.channel, name, **options))

    async def click_button(self, message, label, by=None):
        return get_last_response(await (by or self.ann).click(message, label=label))

    async def select_feedback(self, message, label, indexes, by=None):
        """Click the feedback button `label`, and select `indexes` in the menu that it opens."""
        menu = await self.click_button(message, label, by)
        await (by or self.ann).select(menu, [str(index) for index in indexes])
        return menu

    async def get_suggestions(self, name, option, typed, by=None):
        choices = await (by or self.ann).autocomplete(self.channel, name, option, typed)
        return [choice["value"] for choice in choices]

    @asynccontextmanager
    async def restart_bot(self):
        """Replace the bot with a new one, whose only state from the old one is in the store."""
        settings = self.env.bot.settings
        async with open_bot(self.catalog, settings) as bot:
            await self.env.restart_bot(bot)
            yield


@asynccontextmanager
async def open_chat(catalog, **settings):
    settings = BotSettings(**{"shard_count": 1, "cooldown_requests": 1000} | settings)
    async with open_bot(catalog, settings) as bot:
        # Not simcord.run, which must start and end in one task, as a fixture does not.
        env = simcord.Env(bot, settle_timeout=60)
        await env.start()
        try:
            yield Chat(env, catalog)
        finally:
            await env.shutdown()


def get_last_response(interaction):
    """Return the bot's last message for `interaction`, whether or not it was deferred."""
    return interaction.followups[-1] if interaction.followups else interaction.response


async def click_blend(chat, invitation, label, by):
    """Click `label` on `invitation`; return the edited message and any ephemeral text."""
    result = await by.click(invitation, label=label)
    [edited] = [message for message in chat.channel.history() if message.id == invitation.id]
    return edited, "".join(followup.content for followup in result.followups if followup.ephemeral)


def read_store_files(directory):
    """Return the bytes of the SQLite store in `directory` and of its write-ahead log."""
    return b"".join(path.read_bytes() for path in directory.glob("chat.sqlite*"))


def get_buttons(reply):
    """Return the buttons of `reply` by label."""
    rows = [row if isinstance(row, dict) else row.to_dict() for row in reply.components]
    return {item["label"]: item for row in rows for item in row["components"]}


def get_text(reply):
    parts = [reply.content]
    for embed in reply.embeds:
        parts += [embed.author.name, embed.title, embed.description, embed.footer.text]
        parts += [f"{field.name}: {field.value}" for field in embed.fields]
    return "\n".join(filter(None, parts))


def parse_songs(reply):
    """Return the (artist, title) pairs in `reply`, without markup."""
    return [
        (_strip_markup(artist), _strip_markup(title))
        for title, artist in _SONG_LINE.findall(get_text(reply))
    ]


def parse_artists(reply):
    return {artist for artist, _ in parse_songs(reply)}


def _strip_markup(markup):
    unlinked = re.sub(r"^\[(.*)\]\(https:\S+\)$| \[\(listen\)\]\(https:\S+\)$", r"\1", markup)
    return re.sub(r"\\(.)", r"\1", unlinked)
