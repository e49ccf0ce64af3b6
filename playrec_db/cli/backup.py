"""`playrec backup` and `playrec restore`."""

from pathlib import Path
from typing import Annotated

import typer

from playrec_db.cli.bot import get_store_url, import_bot_module
from playrec_db.cli.options import DEFAULT_DB, Db
from playrec_db.cli.output import print_status

Replace = Annotated[
    bool, typer.Option("--replace", help="Overwrite an existing catalog and memory.")
]


def backup(
    directory: Annotated[Path, typer.Argument(help="The output directory.")],
    db: Db = DEFAULT_DB,
    replace: Replace = False,
) -> None:
    """Copy the catalog and the bot's memory into a directory. The bot can keep running.

    Both copies are verified before they replace an earlier backup.

    Example: playrec backup backups/monday
    """
    copies = import_bot_module("store.backup").create_backup(
        db, get_store_url(db), directory, replace
    )
    print_status(f"Wrote {' and '.join(map(str, copies))}.")
    if len(copies) == 1:
        print_status("There is no memory to copy, since the bot has not run with this catalog.")


def restore(
    directory: Annotated[Path, typer.Argument(help="A directory that `playrec backup` wrote.")],
    db: Db = DEFAULT_DB,
    replace: Replace = False,
) -> None:
    """Restore the catalog and the bot's memory from a backup. Stop the bot first.

    Example: playrec restore backups/monday
    """
    has_store = import_bot_module("store.backup").restore_backup(
        directory, db, get_store_url(db), replace
    )
    print_status(f"Restored {db} and the bot's memory." if has_store else f"Restored {db}.")
    if not has_store:
        print_status("The backup has no memory, so the bot's memory was not changed.")
