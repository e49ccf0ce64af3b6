"""Network options for Discord, and checks of the bot's authorization."""

import ssl
from contextlib import suppress
from typing import Any

import aiohttp
import discord
import truststore
from yarl import URL

from playrec_db.sources.services import get_proxy

from .settings import BotSettings, ConfigurationError

INTENT_ADVICE = (
    "Turn on Message Content Intent on the application's Bot page, or set "
    "PLAYREC_MESSAGE_CONTENT=false to answer only mentions and slash commands."
)


def build_network_options() -> dict[str, Any]:
    """Return the options that make a `discord.Client` use the system's proxy and certificates."""
    ssl_context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    options: dict[str, Any] = {"connector": aiohttp.TCPConnector(ssl=ssl_context, limit=0)}
    if proxy := get_proxy(URL(discord.http.Route.BASE)):
        # Credentials go separately, since discord.py logs errors that quote the proxy's URL.
        options["proxy"] = str(URL(proxy).with_user(None))
        options["proxy_auth"] = aiohttp.BasicAuth.from_url(URL(proxy))
    return options


def has_message_content(flags: discord.ApplicationFlags) -> bool:
    """Return whether an application with `flags` may request the Message Content intent."""
    return flags.gateway_message_content or flags.gateway_message_content_limited


def check_intent(settings: BotSettings, flags: discord.ApplicationFlags) -> None:
    """Raise RefusedError if `settings` request an intent that `flags` do not allow."""
    if settings.message_content and not has_message_content(flags):
        raise ConfigurationError(INTENT_ADVICE)


async def watch_authorization(client: discord.Client, settings: BotSettings) -> None:
    """After each disconnect of `client`, raise if its token or its intent has been revoked.

    discord.py loses the gateway's close code when the connection ends abruptly, and would then
    reconnect without end.
    """
    while True:
        await client.wait_for("disconnect")
        with suppress(aiohttp.ClientError, OSError):
            try:
                check_intent(settings, (await client.application_info()).flags)
            except discord.HTTPException as error:
                if error.status == 401:
                    raise discord.LoginFailure from None
