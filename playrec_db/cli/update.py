"""`playrec update`."""

from typing import Annotated

import typer

from playrec_db.cli.contact import prompt_for_contact
from playrec_db.cli.download import DownloadDirectory
from playrec_db.cli.enrich import SkippedSteps
from playrec_db.cli.options import DEFAULT_DB, Db
from playrec_db.cli.process import set_default_memory_limit
from playrec_db.errors import PlayrecError
from playrec_db.open_data import DEFAULT_KEEP_DAYS


def update(
    db: Db = DEFAULT_DB,
    keep_days: Annotated[
        int, typer.Option(min=1, help="How many days of listens to keep. Older ones are removed.")
    ] = DEFAULT_KEEP_DAYS,
    skip: SkippedSteps = None,
    to: DownloadDirectory = None,
) -> None:
    """Add the new days of listening, retire the oldest, and train. A running bot goes on answering.

    Example: playrec update
    """
    from playrec_db.cli.progress import report_progress
    from playrec_db.open_data import jobs

    prompt_for_contact(skip or ())
    set_default_memory_limit()
    with report_progress() as progress:
        failed_steps = jobs.update(
            db, keep_days=keep_days, skip=skip or (), download_directory=to, progress=progress
        )
    if failed_steps:
        state = (
            "is not current" if "listenbrainz" in failed_steps else "some lookups are unfinished"
        )
        raise PlayrecError(f"The catalog answers, but {state}. {' '.join(failed_steps.values())}")
