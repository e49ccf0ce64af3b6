"""`playrec demo`: build the demo catalog, then run a few real commands on it."""

import subprocess

import typer

from playrec_db.cli.options import DEFAULT_DB, Db
from playrec_db.cli.output import print_result, print_status, replace_control_characters

_INTRODUCTION = """\
The demo's songs are real. Their grouping into scenes is model-labelled, and the playlists
and audio features are simulated from those scenes. Building it now..."""

_EXAMPLE_COMMANDS = {
    "What goes with two songs": ["recommend", "Fleetwood Mac - Dreams", "Toto - Africa"],
    "A list for a mood": ["mood", "danceability", "-acousticness"],
    "It is all SQL": [
        "sql",
        "select title, artist, reason from recommend(['Britney Spears - Toxic'], n := 5)",
    ],
}

_NEXT_STEPS = {
    'recommend --title "rainy sunday"': "a list from words alone",
    'similar "Daft Punk - One More Time"': "songs like one song",
    "report -o report.html": "the catalog and its models, in charts",
    "download tidytuesday": "real playlists, which replace the demo's",
    "load FILE...": "your own exports; then run train",
    "doctor": "what the Discord bot still needs",
}


def demo(context: typer.Context, db: Db = DEFAULT_DB) -> None:
    """Try playrec on a starter library, with no data, account or download.

    A catalog that holds real data is left alone.

    Example: playrec demo --db demo.duckdb
    """
    from playrec_db.demo.build import build_demo

    print_status(_INTRODUCTION)
    build_demo(db)

    db_arguments = [] if db == DEFAULT_DB else ["--db", str(db)]
    root_command = context.find_root().command
    for heading, arguments in _EXAMPLE_COMMANDS.items():
        typer.secho(f"\n{heading}", bold=True)
        typer.secho(f"$ playrec {_format_arguments(arguments + db_arguments)}", fg="cyan")
        root_command.main([*arguments, "--db", str(db)], prog_name="playrec", standalone_mode=False)

    typer.secho("\nTry next", bold=True)
    for command, purpose in _NEXT_STEPS.items():
        print_result(f"  playrec {command:<36}{_format_arguments(db_arguments)} # {purpose}")


def _format_arguments(arguments: list[str]) -> str:
    """Join `arguments` into a command line, with double quotes, which every shell accepts."""
    return replace_control_characters(subprocess.list2cmdline(arguments))
