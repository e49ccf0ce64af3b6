"""`playrec doctor`."""

from dataclasses import astuple

import typer

from playrec_db.cli.bot import import_bot_module
from playrec_db.cli.options import DEFAULT_DB, Db, RowFormat, RowFormatOption


def doctor(db: Db = DEFAULT_DB, format: RowFormatOption = RowFormat.TABLE) -> None:
    """Try each service and all that the bot needs, and print the bot's invite URL.

    Example: playrec doctor
    """
    from playrec_db.cli.output import print_result, print_rows
    from playrec_db.open_data.coverage import shortcomings

    rows = [astuple(result) for result in import_bot_module("doctor").run_checks(db)]
    if rows[0][:2] == ("catalog", "ok"):
        rows[1:1] = [("music", "warning", message) for message in shortcomings(db)]
    if format is RowFormat.TABLE:
        # Plain lines, since a table would break the invite URL across its rows.
        for check, status, detail in rows:
            print_result(f"{status:<8}{check}: {detail}")
    else:
        print_rows(["check", "status", "detail"], rows, format)
    if any(status == "failed" for _, status, _ in rows):
        raise typer.Exit(1)
