"""The progress bar and the atomic write of commands that produce a file."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from playrec_db.errors import PlayrecError

Item = TypeVar("Item")


def track_progress(answers: Iterable[Item], total: int) -> Iterable[Item]:
    """Iterate over `answers`, with a progress bar up to `total` if stderr is a terminal."""
    console = Console(stderr=True)
    is_disabled = not console.is_terminal
    return track(answers, "Answering", total, console=console, transient=True, disable=is_disabled)


@contextmanager
def write_atomically(path: Path, input_paths: Iterable[Path]) -> Iterator[Path]:
    """Yield a temporary path that is renamed to `path` on success.

    Raise PlayrecError if `path` is one of `input_paths`, or cannot be written.
    """
    if os.path.realpath(path) in map(os.path.realpath, input_paths):
        raise PlayrecError(f"{path} is an input of this command: name another file with -o.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".playrec-") as directory:
            temporary_path = Path(directory, path.name)
            yield temporary_path
            temporary_path.replace(path)
    except OSError as error:
        raise PlayrecError(
            f"{path} cannot be written ({error.strerror}): name another file with -o."
        ) from None
