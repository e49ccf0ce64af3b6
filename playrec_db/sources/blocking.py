"""Runs a coroutine from synchronous code."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


def run_blocking(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run `coroutine` and return its result. KeyboardInterrupt cancels it.

    If this thread already runs an event loop, as in a notebook, a worker thread is used.
    """
    if not _has_running_loop():
        return asyncio.run(coroutine)
    loop = asyncio.new_event_loop()
    task = loop.create_task(coroutine)

    def run_task() -> T:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.get_loop().run_until_complete(task)

    with ThreadPoolExecutor(1) as executor:
        try:
            return executor.submit(run_task).result()
        finally:
            with suppress(RuntimeError):  # The loop is already closed.
                loop.call_soon_threadsafe(task.cancel)


def _has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
