"""`playrec evaluate`."""

import shutil
import sys
from typing import Annotated

import typer

from playrec_db.cli import options
from playrec_db.cli.output import print_result, print_rows, print_status

_MIN_COLUMNS_FOR_ONE_TABLE = 160


def evaluate(
    methods: Annotated[
        list[str] | None,
        typer.Option("--method", help="{methods}, or a .sql file; repeat it for several."),
    ] = None,
    protocol: Annotated[
        str,
        typer.Option(
            help="challenge, top-ten (the lists that people get), proportional or song-seed."
        ),
    ] = "challenge",
    playlists: Annotated[
        int | None,
        typer.Option(help="How many to test: 1,000, or 200 for song-seed."),
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the split.")] = 0,
    validation: Annotated[
        bool, typer.Option("--validation", help="Score proportional's validation share, to tune.")
    ] = False,
    assignments: options.Assignments = None,
    output_format: options.RowFormatOption = options.RowFormat.TABLE,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Hide some tracks, train without them, and compare how well the methods find them.

    The catalog and its models are left alone. The run is stored beside it for `playrec sql`.

    Example: playrec evaluate --method knn --method als --method popular
    """
    from playrec_db.evaluation.evaluate import evaluate

    run = evaluate(
        db,
        methods or (),
        protocol=protocol,
        playlists=playlists,
        seed=seed,
        validation=validation,
        settings=options.parse_settings(assignments),
        on_progress=lambda step: print_status(f"{step}..."),
    )
    if output_format is not options.RowFormat.TABLE:
        table = run.to_arrow()
        print_rows(
            table.column_names, [list(row.values()) for row in table.to_pylist()], output_format
        )
    elif sys.stdout.isatty() and shutil.get_terminal_size().columns < _MIN_COLUMNS_FOR_ONE_TABLE:
        print_rows(*run.format_table(beyond=False), output_format)
        print_result()
        print_rows(*run.get_overall().format_table(accuracy=False), output_format)
    else:
        print_rows(*run.format_table(), output_format)
    print_status(
        f"Stored as run {run.run_id}. ± is a 95% confidence interval. For charts: playrec report"
    )
