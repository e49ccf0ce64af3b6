"""`playrec train`."""

import time
from typing import Annotated

import typer

from playrec_db.cli import options
from playrec_db.cli.output import print_status


def train(
    quick: Annotated[
        bool, typer.Option("--quick", help="Build only the index and ALS, and keep any trees.")
    ] = False,
    assignments: options.Assignments = None,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Build every model from the loaded playlists. A running bot moves to them by itself.

    Example: playrec train
    """
    from playrec_db.open_data.coverage import shortcomings
    from playrec_db.training import pipeline
    from playrec_db.training.settings import TrainSettings

    settings = TrainSettings.from_values(options.parse_settings(assignments))
    start_time = time.perf_counter()
    pipeline.train(db, settings, on_progress=lambda step: print_status(f"{step}..."), quick=quick)
    for message in shortcomings(db):
        print_status(message)
    print_status(
        f"Trained in {time.perf_counter() - start_time:.0f} s. Next: playrec recommend --help"
    )
