"""Process-wide settings, which the command line may change and the library must not."""

import atexit
import gc
import io
import os
import sys

from playrec_db.errors import PlayrecError

# playrec parallelises its own work, so BLAS threads would oversubscribe the cores.
_BLAS_THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# LightGBM and DuckDB import these if installed, which takes longer than a request.
_OPTIONAL_MODULES = ("sklearn", "pandas")
_GC_THRESHOLD = 50_000


class _OptionalModuleBlocker:
    """An import hook that hides `_OPTIONAL_MODULES`. None in `sys.modules` would break pyarrow."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in _OPTIONAL_MODULES:
            raise ModuleNotFoundError(f"No module named '{name}'", name=name)


def prepare_process() -> None:
    """Configure BLAS, garbage collection and the standard streams, and validate `sys.argv`.

    Call this before numpy is imported.
    """
    for variable in _BLAS_THREAD_VARIABLES:
        os.environ.setdefault(variable, "1")
    # Imports create long-lived objects, and scanning them slows start-up and exit.
    gc.set_threshold(_GC_THRESHOLD)
    atexit.register(gc.freeze)
    # A stream that the caller closed is None.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows, a file or pipe defaults to the legacy code page. A terminal's is correct.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    for argument in sys.argv[1:]:
        # Python decodes invalid bytes as surrogates, which are valid only in a path.
        if any("\ud800" <= character <= "\udfff" for character in argument) and not os.path.lexists(
            argument
        ):
            raise PlayrecError(
                f"The argument '{argument}' is not UTF-8: set the terminal's encoding to UTF-8."
            )


def set_default_memory_limit() -> None:
    """Default PLAYREC_MEMORY_LIMIT to 3GB, which keeps `setup` and `update` within 4 GB."""
    if not os.environ.get("PLAYREC_MEMORY_LIMIT"):
        os.environ["PLAYREC_MEMORY_LIMIT"] = "3GB"


def skip_optional_imports() -> None:
    """Block `_OPTIONAL_MODULES`, unless a host program has already imported DuckDB."""
    if "duckdb" not in sys.modules:
        sys.meta_path.insert(0, _OptionalModuleBlocker())


def flush_or_discard_stdout() -> None:
    """Discard output that stdout cannot take, or Python's flush at exit would fail again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
