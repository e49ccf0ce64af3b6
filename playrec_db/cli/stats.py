"""`playrec stats`."""

from contextlib import closing
from dataclasses import asdict, astuple, fields
from typing import Annotated

import typer

from playrec_db.cli.bot import get_store_url, import_bot_module
from playrec_db.cli.options import DEFAULT_DB, Db, RowFormat, RowFormatOption
from playrec_db.cli.output import print_json, print_result, print_rows
from playrec_db.errors import PlayrecError


def stats(
    db: Db = DEFAULT_DB,
    days: Annotated[int, typer.Option(min=1, max=365, help="How many days to look back.")] = 30,
    output_format: RowFormatOption = RowFormat.TABLE,
) -> None:
    """See how the bot is used, how fast it is, and which artists the catalog lacks.

    Example: playrec stats --days 7
    """
    store_url = get_store_url(db)
    if not import_bot_module("store.database").store_exists(store_url):
        raise PlayrecError(
            f"The bot has not run with the catalog {db}, so it has no usage statistics: "
            "check --db and PLAYREC_MEMORY_URL."
        )
    with closing(import_bot_module("store").Store(store_url)) as store:
        usage_stats = store.usage.get_stats(days)
    if output_format is RowFormat.JSON:
        print_json(asdict(usage_stats))
        return
    columns = [field.name for field in fields(usage_stats.total)]
    print_rows(columns, map(astuple, [*usage_stats.kinds, usage_stats.total]), output_format)
    if output_format is RowFormat.TABLE:
        print_result(
            f"\nLists: {usage_stats.lists:,}. Likes from their buttons: {usage_stats.likes:,}. "
            f"Likes per list: {usage_stats.likes_per_list:.2f}.\n"
        )
        if usage_stats.missing_artists:
            print_rows(
                ["artist the catalog lacks", "requests"],
                usage_stats.missing_artists.items(),
                output_format,
            )
        else:
            print_result(
                "No two members of a server have asked for the same artist that the catalog lacks."
            )
