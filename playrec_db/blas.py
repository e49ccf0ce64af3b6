"""Limits BLAS to one thread while playrec computes, and then restores the host's setting.

A request's matrix products are too small to split, and with concurrent requests BLAS's threads
only contend with each other.
"""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

import numpy  # noqa: F401  Loads the BLAS library, so that the controller finds it.
from threadpoolctl import LibController, OpenBLASController, ThreadpoolController

_lock = threading.Lock()
_original_thread_counts: dict[LibController, int] = {}
_reference_count = 0


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread. The limit is process-wide, so the last caller to exit lifts it."""
    global _reference_count, _original_thread_counts
    with _lock:
        if not _reference_count:
            _original_thread_counts = {library: library.num_threads for library in _get_libraries()}
            _set_thread_counts(dict.fromkeys(_original_thread_counts, 1))
        _reference_count += 1
    try:
        yield
    finally:
        with _lock:
            _reference_count -= 1
            if not _reference_count:
                _set_thread_counts(_original_thread_counts)


def _set_thread_counts(thread_counts: Mapping[LibController, int]) -> None:
    for library, count in thread_counts.items():
        if library.num_threads != count:
            library.set_num_threads(count)
            # Otherwise threadpoolctl ignores calls from any other thread.
            OpenBLASController.clear_controlling_thread()


@cache
def _get_libraries() -> list[LibController]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
