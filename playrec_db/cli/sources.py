"""`playrec sources`: list the loaded sources, show their rejected rows, or remove them."""

from typing import Annotated

import typer

from playrec_db.cli.options import DEFAULT_DB, Db, RowFormat, RowFormatOption
from playrec_db.cli.output import print_rows, print_status

app = typer.Typer()

_PATTERNS_HELP = "Ids, names, paths, or patterns such as 'mpd.slice.*'."


@app.callback(invoke_without_command=True)
def sources(
    context: typer.Context, db: Db = DEFAULT_DB, output_format: RowFormatOption = RowFormat.TABLE
) -> None:
    """List the files that the catalog was loaded from.

    Example: playrec sources --format csv
    """
    from playrec_db.storage.catalog import CatalogFile

    if context.invoked_subcommand is None:
        with CatalogFile(db) as catalog:
            rows = catalog.execute("queries/load/list_sources")
            print_rows([column[0] for column in rows.description], rows.fetchall(), output_format)
    elif (source := context.get_parameter_source("db")) and source.name == "COMMANDLINE":
        # The subcommand has its own --db, and would ignore this one.
        raise typer.BadParameter(f"put it after `{context.invoked_subcommand}`.", param_hint="--db")


@app.command()
def rejected(
    patterns: Annotated[
        list[str] | None, typer.Argument(metavar="[SOURCE...]", help=_PATTERNS_HELP)
    ] = None,
    n: Annotated[int, typer.Option("-n", min=1, help="The most rows to show.")] = 1000,
    db: Db = DEFAULT_DB,
    output_format: RowFormatOption = RowFormat.TABLE,
) -> None:
    """Show the rows and values that were left out, and why.

    Example: playrec sources rejected features.csv -n 20
    """
    from playrec_db.loading.sources import find_sources
    from playrec_db.storage.catalog import CatalogFile

    with CatalogFile(db) as catalog:
        source_ids = list(find_sources(catalog.cursor(), patterns or ["*"]))
        result = catalog.execute("queries/load/list_rejected", source_ids=source_ids, n=n + 1)
        columns, rows = [column[0] for column in result.description], result.fetchall()
    print_rows(columns, rows[:n], output_format)
    if len(rows) > n:
        print_status("There are more: raise -n, or query the table rejected_rows.")


@app.command()
def remove(
    patterns: Annotated[list[str], typer.Argument(metavar="SOURCE...", help=_PATTERNS_HELP)],
    db: Db = DEFAULT_DB,
) -> None:
    """Take sources out of the catalog, with all that only they brought.

    A trained catalog is trained again, and a running bot answers throughout.

    Example: playrec sources remove 3 old-export.csv
    """
    from playrec_db.loading.removal import remove_sources

    names = remove_sources(
        db, patterns, announce=lambda step: print_status(f"Training without it: {step}")
    )
    print_status(f"Removed {names[0] if len(names) == 1 else f'{len(names):,} sources'}.")
