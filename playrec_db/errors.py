"""The errors whose messages are shown to users."""

import re

# DuckDB's errors carry no errno, only the operating system's text.
_DISK_FULL = re.compile("No space left|not enough space|quota exceeded|File too large", re.I)


class PlayrecError(Exception):
    """A failure that the user can fix. The message names the cause and the next step."""


class StorageError(PlayrecError):
    """A failure of the catalog or the bot's store, which only the operator can fix."""


class DamagedFileError(StorageError):
    """A catalog or a store file is corrupt or truncated."""

    def __init__(self, path: object, symptom: str, message: str | None = None) -> None:
        super().__init__(
            message
            or f"{path} is damaged ({symptom}): run `playrec restore DIRECTORY --replace` on a "
            "backup, or move the file away and start afresh."
        )
        self.symptom = symptom

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (None, self.symptom, str(self))


class FileLockedError(StorageError):
    """Another program has a database file open for writing."""


class NotUnderstoodError(PlayrecError):
    """Nothing in a request matched the catalog."""

    def __init__(self, message: str, alternatives: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        # Texts that would be understood, and may be what was meant.
        self.alternatives = alternatives


def is_disk_full(error: BaseException) -> bool:
    """Return whether `error`, or an error that it wraps, is a write that ran out of disk space."""
    if not isinstance(error, PlayrecError) and _DISK_FULL.search(str(error)):
        return True
    return error.__context__ is not None and is_disk_full(error.__context__)


class UnknownItemError(PlayrecError):
    """The synced library has no song or artist with an id."""
