"""Maps the exceptions that a user can act on to a message and an exit code."""

import errno
from typing import NamedTuple

from playrec_db.errors import PlayrecError
from playrec_db.storage.damage import is_damage_error


class Failure(NamedTuple):
    """The message and exit code of an expected error."""

    message: str
    exit_code: int = 1


INTERRUPTED = Failure("Interrupted.", 130)

_VC_RUNTIME = (
    "Microsoft's Visual C++ runtime: install it with `winget install Microsoft.VCRedist.2015+.x64`"
)
# System libraries that wheels link to but do not bundle, keyed by the loader's error text.
_RUNTIME_BY_LOADER_MESSAGE = {
    "libgomp.so": "the OpenMP library: install it with `apt install libgomp1` "
    "(elsewhere the package is `libgomp`)",
    "libomp.dylib": "the OpenMP library: install it with `brew install libomp`",
    "DLL load failed": _VC_RUNTIME,
    "(or one of its dependencies)": _VC_RUNTIME,
}


def describe_failure(error: Exception) -> Failure | None:
    """Return the failure to report for `error`, or None for a bug, which keeps its traceback."""
    if isinstance(error, PlayrecError):
        return Failure(str(error))
    if is_interruption(error):
        return INTERRUPTED
    if is_damage_error(error):
        return Failure("A DuckDB file is damaged: run `playrec doctor` to check the catalog.")
    if isinstance(error, ImportError | OSError):
        for loader_message, runtime in _RUNTIME_BY_LOADER_MESSAGE.items():
            if loader_message in str(error):
                return Failure(f"playrec needs {runtime}, then try again.")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Failure("The disk is full, so the output is incomplete: free space and try again.")
    if isinstance(error, OSError) and error.filename:
        return Failure(f"{error.filename} cannot be used ({error.strerror}): check the path.")
    if isinstance(error, MemoryError):
        return Failure("Out of memory: close other programs or reduce the request, and try again.")
    return None


def is_interruption(error: BaseException) -> bool:
    """Return whether `error` results from Ctrl-C, which DuckDB wraps during a query."""
    if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
        return True
    return any(isinstance(exception, KeyboardInterrupt) for exception in (error, error.__cause__))
