"""The `playrec` entry point, which registers the commands and maps errors to exit codes.

Command modules import heavy libraries inside their functions, so that `--help` starts quickly.
"""

import sys
from typing import Annotated

import typer

from playrec_db.cli import (
    backup,
    bot,
    challenge,
    demo,
    doctor,
    download,
    enrich,
    evaluate,
    library,
    lists,
    load,
    report,
    serve,
    setup,
    sources,
    spotify,
    sql,
    stats,
    train,
    update,
)
from playrec_db.cli.failures import INTERRUPTED, describe_failure
from playrec_db.cli.options import LazyHelpCommand
from playrec_db.cli.output import print_result, print_status
from playrec_db.cli.process import flush_or_discard_stdout, prepare_process, skip_optional_imports

_INFERENCE_COMMANDS = {
    "recommend",
    "mood",
    "similar",
    "blend",
    "path",
    "profile",
    "search",
    "challenge",
    "bot",
    "serve",
}

app = typer.Typer(
    help="Playlist recommendations from your own DuckDB catalog. Start with: playrec demo",
    no_args_is_help=True,
    add_completion=False,
    # A traceback with locals would print tokens.
    pretty_exceptions_enable=False,
)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print_result(f"playrec {version('playrec')}")
        raise typer.Exit


@app.callback()
def playrec(
    context: typer.Context,
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    if context.invoked_subcommand in _INFERENCE_COMMANDS:
        skip_optional_imports()


app.command()(demo.demo)
app.command()(setup.setup)
app.command()(update.update)
app.command()(load.load)
app.command()(train.train)
app.command(cls=LazyHelpCommand)(lists.recommend)
app.command(cls=lists.MoodCommand)(lists.mood)
app.command()(lists.similar)
app.command()(lists.blend)
app.command()(lists.path)
app.command()(lists.profile)
app.command()(lists.search)
app.command(cls=LazyHelpCommand)(evaluate.evaluate)
app.command(cls=LazyHelpCommand)(challenge.challenge)
app.command()(report.report)
app.command()(sql.sql)
app.command()(download.download)
app.command()(enrich.enrich)
app.command()(bot.bot)
app.command()(serve.serve)
app.command()(doctor.doctor)
app.command()(stats.stats)
app.command()(backup.backup)
app.command()(backup.restore)
app.add_typer(library.app, name="library")
app.add_typer(sources.app, name="sources")
app.add_typer(spotify.app, name="spotify")


def main() -> None:
    """Run the command in `sys.argv`. An expected failure prints one message, with no traceback."""
    try:
        prepare_process()
        # On Windows, Typer would expand `Joey Bada$$` as a variable and `Why?` as a glob.
        app(prog_name="playrec", windows_expand_args=False)
    except SystemExit as system_exit:
        if (
            system_exit.code == INTERRUPTED.exit_code
        ):  # Typer exits silently with this code on Ctrl-C.
            print_status(INTERRUPTED.message)
        raise
    except Exception as error:
        if not (failure := describe_failure(error)):
            raise
        print_status(failure.message)
        flush_or_discard_stdout()
        sys.exit(failure.exit_code)
