"""Translates DuckDB's errors on a damaged file into DamagedFileError."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playrec_db.errors import DamagedFileError, PlayrecError

# DuckDB 1.5 and 2 raise different exception classes, with the same messages.
_DAMAGE_MESSAGE = re.compile(
    "Corrupt database file|Could not read enough bytes"
    '|Could not read from file "[^"]*+": Input/output error'
)


def is_damage_error(error: BaseException) -> bool:
    """Return whether `error` is DuckDB's report of a corrupt or truncated file."""
    return not isinstance(error, PlayrecError) and bool(_DAMAGE_MESSAGE.search(str(error)))


@contextmanager
def report_damage(path: Path | None) -> Iterator[None]:
    """Attribute damage errors to `path`, the only file that the block reads. None disables this."""
    try:
        yield
    except Exception as error:
        if path and is_damage_error(error):
            raise DamagedFileError(path, "part of it cannot be read") from None
        raise


@contextmanager
def diagnose_damage(path: Path) -> Iterator[None]:
    """Verify `path` after a damage error in a block that reads other files too."""
    try:
        yield
    except Exception as error:
        if is_damage_error(error) and path.is_file():
            from playrec_db.storage.checksums import verify_blocks

            try:
                verify_blocks(path)
            except DamagedFileError as damage:
                raise damage from None
        raise
