"""The commands that link a member's listening account and choose their music service."""

import asyncio
from collections.abc import Mapping

from discord import app_commands

from playrec_db.errors import PlayrecError
from playrec_db.sources.services import (
    find_links,
    get_listening_services,
    get_song_services,
    parse_user_name,
)

from ..client import ANY_CHANNEL, Cog, Context, hybrid_command
from ..components import build_button, build_view
from ..interactions import ComponentInteraction, on_component
from ..markdown import escape_markdown
from ..privacy import NOT_ERASED_MESSAGE
from ..responder import Responder


def _build_choices(services: Mapping[str, str]) -> list[app_commands.Choice[str]]:
    return [app_commands.Choice(name=name, value=key) for key, name in services.items()]


class Accounts(Cog):
    """`link`, `unlink` and `service`."""

    @hybrid_command()
    @app_commands.describe(service="Where your plays are recorded", name="Your user name there")
    @app_commands.choices(service=_build_choices(get_listening_services()))
    async def link(self, ctx: Context, service: str, *, name: str = "") -> None:
        """Have your lists follow what you listen to"""
        for profile in find_links(service):
            service, name = profile.provider or "", service
        service = _parse_service_key(service, get_listening_services())
        name = parse_user_name(service, name)
        async with self.bot.serve_member(ctx.responder, private=True) as member:
            listening = await self.bot.links.fetch_top_songs(service, name)
            await asyncio.to_thread(
                self.bot.store.members.update_member,
                member,
                account_service=service,
                account_name=name,
                discovery=None,
            )
        prefix = ctx.display_prefix
        next_step = (
            f"`{prefix}recommend`, `{prefix}discover` and `{prefix}profile` now follow your plays."
            if listening.tracks
            else "It has no plays yet; your lists will follow them once it does."
        )
        linked = f"Linked **{escape_markdown(name, 80)}** on {get_listening_services()[service]}."
        await ctx.responder.send_reply(f"{linked} {next_step}", private=True)

    @hybrid_command(extras=ANY_CHANNEL)
    async def unlink(self, ctx: Context) -> None:
        """Stop following your listening"""
        async with self.bot.serve_member(ctx.responder, private=True) as member:
            if not member.account_name:
                raise PlayrecError("You have no linked account.")
            await asyncio.to_thread(
                self.bot.store.members.update_member,
                member,
                account_service=None,
                account_name=None,
                discovery=None,
            )
            is_erased = await asyncio.to_thread(self.bot.store.eraser.erase_deleted_rows)
        result = "I no longer read your listening."
        await ctx.responder.send_reply(
            f"Done. {result}" if is_erased else f"{result} {NOT_ERASED_MESSAGE}", private=True
        )

    @hybrid_command()
    @app_commands.describe(name="The service that you listen on")
    @app_commands.choices(name=_build_choices(get_song_services()))
    async def service(self, ctx: Context, *, name: str = "") -> None:
        """Choose where the links of your songs lead"""
        if name:
            await self._set_link_service(
                ctx.responder, _parse_service_key(name, get_song_services())
            )
            return
        buttons = [
            build_button(label, "service", key) for key, label in get_song_services().items()
        ]
        await ctx.responder.send_reply(
            "Where do you listen?", view=build_view(buttons), private=True
        )

    @on_component("service")
    async def select_service(self, component: ComponentInteraction, key: str) -> None:
        """Handle the button of the service `key`."""
        await self._set_link_service(component, key)

    async def _set_link_service(self, responder: Responder, key: str) -> None:
        async with self.bot.serve_member(responder, private=True) as member:
            await asyncio.to_thread(self.bot.store.members.update_member, member, link_service=key)
        await responder.send_reply(
            f"Your songs now open in {get_song_services()[key]}.", private=True
        )


def _parse_service_key(text: str, services: Mapping[str, str]) -> str:
    """Return the key in `services` that `text` names: `lastfm` for `last.fm`, for example."""
    letters = "".join(filter(str.isalpha, text.lower()))
    for key in services:
        if letters.startswith(key):
            return key
    raise PlayrecError(f"Choose {' or '.join(f'`{key}`' for key in services)}.")
