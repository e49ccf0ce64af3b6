"""The progress callbacks of the open data jobs."""


class Progress:
    """Ignores all progress. Subclasses override the callbacks that they display."""

    def say(self, message: str) -> None:
        """Handle a status `message`: the next step, or a failure."""

    def report(self, message: str) -> None:
        """Handle a `message` that gives the result of a step."""

    def count(self, step: str, completed: int, total: int | None) -> None:
        """Handle the progress of `step`: `completed` of `total` items."""

    def transfer(self, step: str, completed: int, total: int | None) -> None:
        """Handle the progress of the download `step`: `completed` of `total` bytes."""


SILENT = Progress()
