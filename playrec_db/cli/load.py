"""`playrec load`."""

from typing import Annotated

import typer

from playrec_db.cli.options import DEFAULT_DB, Db, MappingPairs, parse_mapping
from playrec_db.cli.output import print_result, replace_control_characters


def load(
    paths: Annotated[
        list[str], typer.Argument(help="Files, folders, patterns, .gz and .zip.", metavar="PATH...")
    ],
    db: Db = DEFAULT_DB,
    mapping_pairs: MappingPairs = None,
    encoding: Annotated[
        str | None, typer.Option(help="That of text files, such as cp1250, if detected wrongly.")
    ] = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Go on without files that cannot be read.")
    ] = False,
) -> None:
    """Add playlists, listening histories and audio features to the catalog.

    Reads MPD slices, Spotify and Exportify exports, tables (CSV, TSV, Parquet, JSON Lines, xlsx),
    XML, M3U, XSPF, PLS, lists of `Artist - Title`, and histories from Spotify, Last.fm
    and ListenBrainz. The kind of each file is told from its content.

    Example: playrec load exports/ features.csv --map title=Lied
    """
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    from playrec_db.loading import load

    mapping = parse_mapping(mapping_pairs)
    console = Console(stderr=True)
    label = TextColumn("{task.description}", markup=False)
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), label)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Opening the catalog", total=None)
        summary = load(
            db,
            paths,
            mapping=mapping,
            encoding=encoding,
            skip_bad=skip_bad,
            progress=lambda description, completed, total: bar.update(
                task,
                description=replace_control_characters(description),
                completed=completed,
                total=total,
            ),
        )
    print_result(summary)
    if summary.retrained:
        print_result("The catalog was trained again, and is ready to answer.")
    elif summary.changed:
        print_result(
            "Next, run `playrec train`: recommendations use what was loaded only after that."
        )
