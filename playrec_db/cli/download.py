"""`playrec download`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from playrec_db.cli.options import DEFAULT_DB, Db
from playrec_db.cli.output import print_result, print_status
from playrec_db.errors import PlayrecError
from playrec_db.open_data import DEFAULT_DAYS

DownloadDirectory = Annotated[
    Path | None,
    typer.Option("--to", help="Where to put the files. By default, downloads/ beside the catalog."),
]


class DatasetName(StrEnum):
    """The datasets that `download` accepts."""

    LISTENBRAINZ = "listenbrainz"
    TIDYTUESDAY = "tidytuesday"
    NOWPLAYING = "nowplaying"
    LANGUAGE = "language"


def download(
    name: Annotated[DatasetName, typer.Argument(case_sensitive=False, help="What to fetch.")],
    db: Db = DEFAULT_DB,
    days: Annotated[
        int | None,
        typer.Option(min=1, help=f"For listenbrainz: how many days. By default, {DEFAULT_DAYS}."),
    ] = None,
    to: DownloadDirectory = None,
    model: Annotated[
        Path | None,
        typer.Option(
            "--from", help="For language: a directory with the model, instead of the hub."
        ),
    ] = None,
) -> None:
    """Fetch one open data set, and load it. `playrec setup` fetches them all.

    listenbrainz is what people played in the last days. tidytuesday is small, with audio features.
    nowplaying has 12.9 million entries of playlists with titles. language is the sentence model,
    for requests in plain words.

    Example: playrec download listenbrainz --days 3
    """
    from playrec_db.cli.progress import report_progress
    from playrec_db.open_data import jobs
    from playrec_db.open_data.coverage import get_catalog_stats
    from playrec_db.open_data.dataset_info import DATASET_INFO
    from playrec_db.training.language import add_sentence_model

    if days and name is not DatasetName.LISTENBRAINZ:
        raise PlayrecError(f"--days applies only to listenbrainz: leave out --days for {name}.")
    if model and name is not DatasetName.LANGUAGE:
        raise PlayrecError(
            f"--from is for language, not {name}: load your own file with `playrec load`."
        )
    if name is DatasetName.LANGUAGE:
        if not model:
            print_status(DATASET_INFO[name])
        model_name = add_sentence_model(db, model, print_status)
        print_result(f"The catalog now understands plain words, through {model_name}.")
        return
    with report_progress() as progress:
        jobs.download(db, name, days=days or DEFAULT_DAYS, download_directory=to, progress=progress)
    if not get_catalog_stats(db).is_trained:
        enrich_step = (
            "`playrec enrich` for genres, then " if name is DatasetName.LISTENBRAINZ else ""
        )
        print_result(
            f"Next, run {enrich_step}`playrec train`: recommendations use this only after that."
        )
