"""`playrec sql`."""

import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from playrec_db.cli import options
from playrec_db.cli.output import print_rows, print_status
from playrec_db.errors import PlayrecError

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_MAX_TABLE_ROWS = 1000


def sql(
    query: Annotated[
        str | None, typer.Argument(help="One or more statements. Leave it out for a prompt.")
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Allow changes. They are saved only if all goes well.")
    ] = False,
    output_format: options.RowFormatOption = options.RowFormat.TABLE,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Query the catalog and its evaluation runs, even while the bot is running.

    `from about` lists the tables, views and macros.

    Example: playrec sql "from recommend(['Toto - Africa'])"
    """
    from playrec_db.storage.session import open_session

    with open_session(db, write) as session:

        def run_script(text: str) -> None:
            session.run(text, lambda rows: _print_relation(rows, output_format))

        if query is None and sys.stdin.isatty():
            from playrec_db.cli.sql_prompt import run_prompt

            run_prompt(session, run_script)
        else:
            run_script(_read_stdin_script() if query is None else query)
    if write:
        print_status(f"Saved to {db}.")


def _read_stdin_script() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise PlayrecError("The script is not UTF-8: save it again in that encoding.") from None


def _print_relation(relation: "DuckDBPyRelation", output_format: options.RowFormat) -> None:
    columns = _deduplicate_columns(relation.columns)
    if output_format is not options.RowFormat.TABLE:
        print_rows(columns, relation.fetchall(), output_format)
        return
    rows = relation.limit(_MAX_TABLE_ROWS + 1).fetchall()
    print_rows(columns, rows[:_MAX_TABLE_ROWS], output_format)
    if len(rows) > _MAX_TABLE_ROWS:
        print_status(
            f"Only the first {_MAX_TABLE_ROWS:,} rows are shown: --format csv gives them all."
        )


def _deduplicate_columns(columns: list[str]) -> list[str]:
    """Return `columns` with a numeric suffix on each duplicate, since JSON keys are unique."""
    counts: Counter[str] = Counter()
    names = []
    for column in columns:
        names.append(f"{column}_{counts[column]}" if counts[column] else column)
        counts[column] += 1
    return names
