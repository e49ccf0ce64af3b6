"""Dispatches button clicks and menu selections to the cogs' handlers."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

import discord

from .client import Cog, Interaction
from .components import parse_custom_id
from .responder import Responder

Handler = Callable[..., Awaitable[None]]


class ComponentInteraction(Responder):
    """A responder for a click or a selection, with the action that its custom id encodes."""

    origin: Interaction

    def __init__(self, interaction: Interaction) -> None:
        super().__init__(interaction)
        data: dict[str, Any] = dict(interaction.data or {})
        self.action, *arguments = parse_custom_id(data.get("custom_id", "")) or [""]
        self.arguments = [
            int(argument) if argument.isdecimal() else argument for argument in arguments
        ]
        # The selected values of a menu.
        self.values: list[str] = data.get("values", [])

    def request_privacy(self) -> None:
        """Do nothing for a server's public message, since others can export all of its pages."""
        message = self.origin.message
        self.is_private = self.server_id is None or bool(message and message.flags.ephemeral)

    async def edit_message(self, **parts: Any) -> None:
        """Replace `parts` of the message that holds the component."""
        if self.origin.response.is_done():
            await self.origin.edit_original_response(**parts)
        else:
            await self.origin.response.edit_message(**parts)


def on_component(*actions: str) -> Callable[[Handler], Handler]:
    """Register a cog's method as the handler of `actions`.

    It receives the ComponentInteraction, then the arguments in the custom id.
    """

    def decorate(method: Handler) -> Handler:
        @Cog.listener("on_interaction")
        @wraps(method)
        async def dispatch_interaction(cog: Cog, interaction: Interaction) -> None:
            if interaction.type is not discord.InteractionType.component:
                return
            component = ComponentInteraction(interaction)
            if component.action not in actions:
                return
            cog.bot.limiter.track_current_task()
            failure = None
            try:
                await method(cog, component, *component.arguments)
            except Exception as error:
                failure = error
            await cog.bot.finish_request(component, f"{component.action}_button", failure)

        return dispatch_interaction

    return decorate
