"""The prompt of `playrec sql`. prompt_toolkit does the editing, history and completion."""

import re
from collections.abc import Callable
from contextlib import suppress

import duckdb
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import DynamicCompleter, WordCompleter
from prompt_toolkit.filters import Condition

from playrec_db.cli.failures import INTERRUPTED, is_interruption
from playrec_db.cli.output import print_status
from playrec_db.errors import PlayrecError
from playrec_db.storage.session import Session

_USAGE = (
    "End a statement with ; and leave with .quit or Ctrl-D. "
    "Tab completes names, and `from about;` lists what is here."
)
_EXIT_COMMANDS = {".quit", ".exit", "quit", "exit", r"\q"}
# The prefixes of other SQL shells' meta-commands: .tables, .help, \d.
_META_COMMAND_PREFIXES = (".", "\\")
_NAME = re.compile(r"[\w.]+")


def run_prompt(session: Session, run_script: Callable[[str], object]) -> None:
    """Pass each entered statement to `run_script` until exit. `session` supplies completions."""

    def build_completer() -> WordCompleter:
        return WordCompleter(list(names), ignore_case=True, meta_dict=names, pattern=_NAME)

    editor: PromptSession[str] = PromptSession(
        "playrec> ",
        multiline=Condition(lambda: not _is_complete(editor.default_buffer.text)),
        prompt_continuation="    ...> ",
        completer=DynamicCompleter(build_completer),
        complete_while_typing=False,
    )
    print_status(_USAGE)
    names: dict[str, str] = {}
    while True:
        try:
            with suppress(duckdb.Error):  # An aborted transaction rejects every query.
                names = session.list_public_names()
            if _is_exit_command(text := editor.prompt().strip()):
                return
            if text.startswith(_META_COMMAND_PREFIXES):
                raise PlayrecError(_USAGE)
            run_script(text)
        except EOFError:
            return
        except PlayrecError as error:
            print_status(error)
        except (KeyboardInterrupt, RuntimeError) as error:
            if not is_interruption(error):
                raise
            print_status(INTERRUPTED.message)


def _is_exit_command(text: str) -> bool:
    return text.rstrip(";").lower() in _EXIT_COMMANDS


def _is_complete(buffer_text: str) -> bool:
    """Return whether Enter submits `buffer_text`: it is not SQL, or ends in a semicolon token."""
    text = buffer_text.strip()
    if not text or text.startswith(_META_COMMAND_PREFIXES) or _is_exit_command(text):
        return True
    # The appended sentinel is the last token unless a quote or a comment is still open.
    probe = f"{text}\nend"
    suffixes = [probe.encode()[start:] for start, _ in duckdb.tokenize(probe)[-2:]]
    return len(suffixes) == 2 and suffixes[0].startswith(b";") and suffixes[1] == b"end"
