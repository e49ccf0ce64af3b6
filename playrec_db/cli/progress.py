"""Progress reporting for long jobs: a bar on a terminal, or else log lines."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as rich_progress
from rich.console import Console

from playrec_db.cli.output import print_result, print_status, replace_control_characters
from playrec_db.open_data.progress import Progress

# The log has one line when a step starts, and one per interval while it runs.
_LOG_INTERVAL_SECONDS = 10


class _LogProgress(Progress):
    def __init__(self) -> None:
        self._current_step: object = None
        self._logged_at = 0.0

    def say(self, message: str) -> None:
        self.clear()
        print_status(message)

    def report(self, message: str) -> None:
        self.clear()
        print_result(message)

    def count(self, description: str, completed: int, total: int | None) -> None:
        self._render_progress(
            description, completed, total, f"{completed:,} of {total:,}" if total else ""
        )

    def transfer(self, description: str, completed: int, total: int | None) -> None:
        total_suffix = f" of {total / 1e6:,.0f}" if total else ""
        self._render_progress(
            description, completed, total, f"{completed / 1e6:,.0f}{total_suffix} MB"
        )

    def clear(self) -> None:
        self._current_step = None

    def _render_progress(
        self, description: str, completed: int, total: int | None, amount: str
    ) -> None:
        if (
            description != self._current_step
            or time.monotonic() > self._logged_at + _LOG_INTERVAL_SECONDS
        ):
            self._current_step, self._logged_at = description, time.monotonic()
            print_status(f"{description}... {amount}".rstrip())


class _BarProgress(_LogProgress):
    def __init__(self, console: Console) -> None:
        super().__init__()
        self._bar = rich_progress.Progress(
            rich_progress.BarColumn(),
            rich_progress.TimeElapsedColumn(),
            rich_progress.TextColumn("{task.description}", markup=False),
            console=console,
            transient=True,
            redirect_stdout=False,
        )

    def clear(self) -> None:
        super().clear()
        if self._bar.task_ids:
            self._bar.stop()
            self._bar.remove_task(self._bar.task_ids[0])

    def _render_progress(
        self, description: str, completed: int, total: int | None, amount: str
    ) -> None:
        if (description, total) != self._current_step:
            self.clear()
            self._current_step = description, total
            self._bar.add_task("", total=total)
            self._bar.start()
        label = replace_control_characters(f"{description} {amount}")
        self._bar.update(self._bar.task_ids[0], description=label, completed=completed)


@contextmanager
def report_progress() -> Iterator[Progress]:
    """Yield the progress reporter that suits stderr, and clear it on exit."""
    console = Console(stderr=True)
    progress = _BarProgress(console) if console.is_terminal else _LogProgress()
    try:
        yield progress
    finally:
        progress.clear()
