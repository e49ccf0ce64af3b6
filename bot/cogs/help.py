"""The help command."""

from collections.abc import Iterable, Mapping, Sequence

import discord
from discord import app_commands

from playrec_db.catalog import FEATURES, METHODS, NAMED_MOODS

from ..client import Cog, Context, hybrid_command
from ..embeds import COLOUR
from ..guide import SECTIONS, TOPICS, get_examples
from ..typos import suggest_command

_VOCABULARY: dict[str, dict[str, Iterable[str]]] = {
    "mood": {"Moods": NAMED_MOODS, "Features": FEATURES},
    "options": {"Methods": METHODS},
}


class Help(Cog):
    """`help`, for an overview or one topic."""

    @hybrid_command()
    @app_commands.describe(topic="A command, options or replies")
    @app_commands.choices(topic=[app_commands.Choice(name=name, value=name) for name in TOPICS])
    async def help(self, ctx: Context, *, topic: str = "") -> None:
        """What I can do, with examples"""
        word = "".join(filter(str.isalpha, topic.lower().partition(" ")[0]))
        command = self.bot.get_command(word)
        name = command.name if command else suggest_command(word, TOPICS, after_mention=False)
        if ctx.is_mention and word == "me" and " " in topic:  # Such as "help me sleep".
            await ctx.invoke_recommend()
            return
        async with ctx.responder.acknowledge_if_slow(private=True):
            examples = await get_examples(self.bot.catalog)
        if name:
            prefix = "" if name == "replies" else ctx.display_prefix
            embed = _build_topic_embed(name, examples[name], prefix)
        else:
            embed = _build_overview_embed(examples, ctx.display_prefix)
        await ctx.responder.send_reply(embed=embed, private=True)


def _build_overview_embed(examples: Mapping[str, Sequence[str]], prefix: str) -> discord.Embed:
    embed = discord.Embed(
        colour=COLOUR,
        title="playrec",
        description="I find songs that go with yours. Mention me and say what you want, or use a "
        f"command. Reply to a list with `more like #3` or `faster` to change it. "
        f"`{prefix}help blend` explains a command; see also `{prefix}help options` and "
        f"`{prefix}help replies`.",
    )
    for heading, topics in SECTIONS.items():
        lines = [
            f"`{prefix}{examples[name][0]}` {topic.summary}"
            for name, topic in topics.items()
            if topic.summary and examples[name]
        ]
        if lines:
            embed.add_field(name=heading, value="\n".join(lines), inline=False)
    return embed


def _build_topic_embed(name: str, examples: Sequence[str], prefix: str) -> discord.Embed:
    embed = discord.Embed(colour=COLOUR, title=name, description=TOPICS[name].details)
    lines = "\n".join(f"`{prefix}{example}`" for example in examples)
    embed.add_field(name="Try", value=lines or "My catalog lacks the data for this.", inline=False)
    for heading, words in _VOCABULARY.get(name, {}).items():
        embed.add_field(name=heading, value=", ".join(words), inline=False)
    return embed
