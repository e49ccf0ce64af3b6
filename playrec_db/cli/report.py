"""`playrec report`."""

from pathlib import Path
from typing import Annotated

import typer

from playrec_db.cli import options
from playrec_db.cli.output import print_status


def report(
    output: Annotated[Path, typer.Option("-o", "--output", help="The page to write.")] = Path(
        "report.html"
    ),
    mood: Annotated[
        str, typer.Option(help="The mood whose list is set against the catalog.")
    ] = "danceability -acousticness",
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Write one self-contained HTML page about the catalog, its models and its evaluation runs.

    Example: playrec report -o report.html
    """
    from playrec_db.cli.files import write_atomically
    from playrec_db.report.page import render_page
    from playrec_db.storage.runs import get_runs_path

    with write_atomically(output, input_paths=[db, get_runs_path(db)]) as temporary_path:
        temporary_path.write_text(render_page(db, [mood]), encoding="utf-8")
    print_status(f"Wrote {output}: open it in a browser.")
