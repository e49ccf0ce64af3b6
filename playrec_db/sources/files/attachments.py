"""Parses untrusted files in a subprocess, with resource limits and a timeout."""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from playrec_db.errors import PlayrecError
from playrec_db.sources.files import limits
from playrec_db.sources.references import Playlist

_MAX_CONCURRENT_WORKERS = 2
_UNCAUGHT_EXCEPTION_EXIT_CODE = 1
# Thread pools and Arrow's own allocator reserve far more memory than they use.
_LOW_MEMORY_ENVIRONMENT = {
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


async def read_attachments(files: Sequence[tuple[str, bytes]]) -> list[Playlist]:
    """Return a playlist for each name and content in `files`. The limits apply to their total."""
    if not files:
        return []
    if sum(len(data) for _, data in files) > limits.MAX_ATTACHMENT_BYTES:
        raise PlayrecError(
            f"That is over the limit of {limits.MAX_ATTACHMENT_BYTES // limits.MB} MB: "
            "zip it, or send one playlist's export."
        )
    try:
        async with (
            asyncio.timeout(limits.ATTACHMENT_TIMEOUT_SECONDS),
            _get_worker_semaphore(asyncio.get_running_loop()),
        ):
            result = await _run_worker(pickle.dumps(list(files)))
    except TimeoutError:
        result = None
    if result is None:
        raise PlayrecError(
            "Reading that takes more time or memory than a request may: send one playlist's export."
        )
    if isinstance(result, PlayrecError):
        raise result
    return result


@lru_cache(maxsize=1)
def _get_worker_semaphore(loop: asyncio.AbstractEventLoop) -> asyncio.Semaphore:
    """Return the semaphore for `loop`, since one cannot be shared between event loops."""
    return asyncio.Semaphore(_MAX_CONCURRENT_WORKERS)


async def _run_worker(request: bytes) -> list[Playlist] | PlayrecError | None:
    """Return the worker's response to the pickled `request`, or None if it hit a resource limit."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", f"{__package__}.attachment_worker"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        env=os.environ | _LOW_MEMORY_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    try:
        response, traceback = await process.communicate(request)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode == _UNCAUGHT_EXCEPTION_EXIT_CODE:
        raise RuntimeError(traceback.decode(errors="replace"))
    return None if process.returncode else pickle.loads(response)
