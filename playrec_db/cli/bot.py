"""`playrec bot`."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import typer

from playrec_db.cli.options import DEFAULT_DB, Db
from playrec_db.cli.output import print_status
from playrec_db.paths import BOT_PACKAGE

if TYPE_CHECKING:
    from sqlalchemy import URL


def bot(db: Db = DEFAULT_DB) -> None:
    """Run the Discord bot until it is stopped.

    Example: PLAYREC_DISCORD_TOKEN=... playrec bot
    """
    runner = import_bot_module("run")
    try:
        runner.run_bot(db)
    except runner.ConfigurationError as error:
        print_status(error)
        raise typer.Exit(runner.CONFIGURATION_EXIT_CODE) from None


def import_bot_module(name: str) -> ModuleType:
    """Import the bot's module `name`, whose package differs between a wheel and a checkout."""
    return import_module(f"{BOT_PACKAGE}.{name}")


def get_store_url(catalog_path: Path) -> "str | URL":
    """Return the URL of the store of the bot that serves `catalog_path`."""
    settings = import_bot_module("settings").BotSettings()
    store_url: str | URL = settings.get_store_url(catalog_path)
    return store_url
