"""Handles the completion and the errors of every command."""

from contextlib import suppress

from discord import app_commands
from discord.ext import commands

from playrec_db.errors import PlayrecError, StorageError

from ..client import Cog, Context
from ..guide import get_examples
from ..responder import RejectionError


class CommandEvents(Cog):
    """Passes each finished command to `finish_request`, and suggests a command for a typo."""

    @commands.Cog.listener()
    async def on_command_completion(self, ctx: Context) -> None:
        await self.bot.finish_request(ctx.responder, _get_request_kind(ctx))

    @commands.Cog.listener()
    async def on_command_error(self, ctx: Context, error: Exception) -> None:
        if isinstance(error, commands.CommandNotFound):
            await self._send_suggestion(ctx)
            return
        if isinstance(error, commands.UserInputError):
            error = PlayrecError(await _build_usage_message(ctx, error))
        while isinstance(error, commands.CommandError | app_commands.AppCommandError):
            if not isinstance(error.__cause__, Exception):
                break
            error = error.__cause__
        await self.bot.finish_request(ctx.responder, _get_request_kind(ctx), error)

    async def _send_suggestion(self, ctx: Context) -> None:
        if not (command_name := ctx.suggested_command):
            return
        try:
            self.bot.check_admission(ctx.responder)
        except RejectionError:
            return
        advice = PlayrecError(f"Did you mean `{ctx.display_prefix}{command_name}`?")
        await self.bot.finish_request(ctx.responder, "mistyped", advice)


def _get_request_kind(ctx: Context) -> str:
    assert ctx.command
    return (ctx.command.root_parent or ctx.command).name


async def _build_usage_message(ctx: Context, error: commands.UserInputError) -> str:
    if isinstance(error, commands.BadFlagArgument):
        return f"I can't use that {error.flag.name}. {error.flag.description}."
    if isinstance(error, commands.ChannelNotFound):
        return f"I see no channel “{error.argument}” on this server."
    assert ctx.command
    name = ctx.command.qualified_name
    examples: list[str] = []
    with suppress(StorageError):
        examples = (await get_examples(ctx.bot.catalog))[_get_request_kind(ctx)]
    matching = [example for example in examples if example.startswith(name)] or [
        f"help {_get_request_kind(ctx)}"
    ]
    return "Try " + " or ".join(f"`{ctx.display_prefix}{example}`" for example in matching)
