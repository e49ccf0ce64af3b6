"""Checks each dependency of the bot, for `playrec doctor`."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import discord

from playrec_db.catalog import Catalog
from playrec_db.errors import PlayrecError
from playrec_db.sources.services import LinkReader, LinkSettings
from playrec_db.storage.checksums import verify_blocks

from .client import build_invite_url
from .connection import INTENT_ADVICE, build_network_options, has_message_content
from .run import translate_discord_errors
from .settings import BotSettings
from .store import Store
from .store.database import verify_store


class Status(StrEnum):
    """The result of a check. Only FAILED stops the bot from running."""

    OK = "ok"
    FAILED = "failed"
    # A link route that is broken, or not configured.
    WARNING = "warning"
    OFF = "off"


_ROUTE_STATUS = {True: Status.OK, False: Status.WARNING, None: Status.OFF}


@dataclass(frozen=True, slots=True)
class CheckResult:
    """One row of the report."""

    check: str
    status: Status
    detail: str


def run_checks(catalog_path: Path) -> list[CheckResult]:
    """Check the catalog at `catalog_path`, the store, the music services and Discord."""
    settings = BotSettings()
    return [
        _run_check("catalog", lambda: _check_catalog(catalog_path)),
        _run_check("memory", lambda: _check_store(catalog_path, settings)),
        *asyncio.run(_check_services(settings)),
    ]


def _run_check(check: str, run: Callable[[], str]) -> CheckResult:
    try:
        return CheckResult(check, Status.OK, run())
    except PlayrecError as error:
        return CheckResult(check, Status.FAILED, str(error))


def _check_catalog(catalog_path: Path) -> str:
    with Catalog(catalog_path) as catalog:
        verify_blocks(catalog_path)
        if not catalog.recommend(method="popular").tracks:
            raise PlayrecError(f"{catalog_path} has no songs; load some with `playrec load`.")
    return f"{catalog_path} is trained, and answers."


def _check_store(catalog_path: Path, settings: BotSettings) -> str:
    verify_store(settings.get_store_url(catalog_path))
    with closing(Store(settings.get_store_url(catalog_path))) as store:
        return str(store)


async def _check_services(settings: BotSettings) -> list[CheckResult]:
    async with LinkReader(LinkSettings()) as reader:
        routes = [
            CheckResult(route.name, _ROUTE_STATUS[route.ok], route.detail)
            for route in await reader.check_routes()
        ]
    return [*routes, *[result async for result in _check_discord(settings)]]


async def _check_discord(settings: BotSettings) -> AsyncIterator[CheckResult]:
    """Log in with `settings` but open no gateway session, which counts towards a daily limit."""
    try:
        with translate_discord_errors():
            async with discord.Client(
                intents=discord.Intents.none(), **build_network_options()
            ) as client:
                await client.login(settings.token)
                user, flags = client.user, client.application_flags
                application_id = client.application_id
    except PlayrecError as error:
        yield CheckResult("token", Status.FAILED, str(error))
        return
    yield CheckResult("token", Status.OK, f"Signs in as {user}.")
    if not settings.message_content:
        yield CheckResult("intent", Status.OK, "Not asked for: mentions and slash commands work.")
    elif has_message_content(flags):
        yield CheckResult(
            "intent", Status.OK, f"Message content is on: {settings.prefix}help works."
        )
    else:
        yield CheckResult("intent", Status.FAILED, INTENT_ADVICE)
    assert application_id
    yield CheckResult("invite", Status.OK, build_invite_url(application_id))
