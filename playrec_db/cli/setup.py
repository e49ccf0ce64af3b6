"""`playrec setup`."""

from typing import Annotated

import typer

from playrec_db.cli.contact import prompt_for_contact
from playrec_db.cli.download import DownloadDirectory
from playrec_db.cli.options import DEFAULT_DB, Db
from playrec_db.cli.output import print_result, print_status
from playrec_db.cli.process import set_default_memory_limit
from playrec_db.errors import PlayrecError
from playrec_db.open_data import DEFAULT_DAYS


def setup(
    db: Db = DEFAULT_DB,
    days: Annotated[int, typer.Option(min=1, help="How many days of listens.")] = DEFAULT_DAYS,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Leave out this part; --dry-run names them."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what would be fetched, and on what terms.")
    ] = False,
    to: DownloadDirectory = None,
) -> None:
    """Go from nothing to a trained catalog of real music, old and new.

    It carries on past a source that is down, and then ends with exit code 1. Run it again to fetch
    what is missing.

    Example: playrec setup
    """
    from playrec_db.cli.progress import report_progress
    from playrec_db.open_data import jobs
    from playrec_db.open_data.coverage import shortcomings

    if dry_run:
        print_result(jobs.format_plan(days, skip or ()), end="")
        return
    prompt_for_contact(skip or ())
    set_default_memory_limit()
    with report_progress() as progress:
        failed_steps = jobs.setup(
            db, days=days, skip=skip or (), download_directory=to, progress=progress
        )
    if failed_steps:
        raise PlayrecError(
            f"Unfinished: {', '.join(failed_steps)}. The catalog answers from the other parts; run "
            "`playrec setup` again later to add the rest."
        )
    for message in shortcomings(db):
        print_status(message)
    print_result(
        'Next, try `playrec recommend "road trip"`. `playrec update` keeps the catalog current.'
    )
