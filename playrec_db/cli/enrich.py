"""`playrec enrich`."""

from typing import Annotated

import typer

from playrec_db.cli.contact import prompt_for_contact
from playrec_db.cli.options import DEFAULT_DB, Db
from playrec_db.cli.output import print_result
from playrec_db.errors import PlayrecError

SkippedSteps = Annotated[
    list[str] | None,
    typer.Option("--skip", metavar="STEP", help="Leave out genres, spotify-ids or features."),
]


def enrich(
    db: Db = DEFAULT_DB,
    limit: Annotated[
        int | None,
        typer.Option(min=1, help="Ask about this many tracks in each step. By default, about all."),
    ] = None,
    skip: SkippedSteps = None,
) -> None:
    """Add genres, years, ids and audio features, for the best-known songs first.

    Asks ListenBrainz and then ReccoBeats. Stop it whenever you like: nothing that was fetched is
    lost or asked for again.

    Example: playrec enrich --limit 20000
    """
    from playrec_db.cli.progress import report_progress
    from playrec_db.open_data import jobs

    prompt_for_contact(skip or ())
    try:
        with report_progress() as progress:
            added = jobs.enrich(db, limit=limit, skip=skip or (), progress=progress)
    except KeyboardInterrupt:
        raise PlayrecError("Interrupted; run `playrec enrich` again to go on from here.") from None
    if added:
        print_result(
            "Next, run `playrec train`: recommendations use what was added only after that."
        )
    else:
        print_result("Nothing to ask or add: each track with an id is complete, or was tried.")
