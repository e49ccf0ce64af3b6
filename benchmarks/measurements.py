"""Measures every system in the same way, and saves each measurement immediately."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter
from typing import TypeVar

from benchmarks.data.dataset import Dataset

Request = TypeVar("Request")

_WARM_UP_COUNT = 10
_SWITCH_COUNT = 20


class AlternatingLock:
    """One end of a lock that two processes hold alternately, so that machine load affects both.

    Once the other end is closed, this one never blocks.
    """

    def __init__(self, pipe: Connection, is_first: bool) -> None:
        self._pipe, self._is_first = pipe, is_first

    @classmethod
    def create_pair(cls) -> tuple["AlternatingLock", "AlternatingLock"]:
        """Return both ends. The first starts with the lock."""
        first, second = Pipe()
        return cls(first, is_first=True), cls(second, is_first=False)

    def __enter__(self) -> None:
        if not self._is_first:
            with suppress(EOFError, OSError):
                self._pipe.recv()

    def __exit__(self, *_: object) -> None:
        self._pipe.close()

    def yield_lock(self) -> None:
        """Release the lock, and block until the other end releases it."""
        with suppress(EOFError, OSError):
            self._pipe.send(None)
            self._pipe.recv()


class Recorder:
    """Records one stage's measurements in `<system>/<stage>.json`, in seconds and bytes."""

    def __init__(
        self, dataset: Dataset, system: str, stage: str, lock: AlternatingLock | None = None
    ) -> None:
        self._lock = lock
        # Also holds the system's catalogs and models.
        self.directory: Path = dataset.directory / system
        self.directory.mkdir(exist_ok=True)
        self.path = self.directory / f"{stage}.json"

    def record(self, values: Mapping[str, float], prefix: str = "") -> None:
        """Add `values` to the file, with `prefix` before each name."""
        recorded = json.loads(self.path.read_bytes()) if self.path.exists() else {}
        recorded |= {f"{prefix} {name}".strip(): value for name, value in values.items()}
        self.path.write_text(json.dumps(recorded, indent=4))

    @contextmanager
    def record_duration(self, name: str) -> Iterator[None]:
        """Record the duration of the `with` block under `name`."""
        start = perf_counter()
        yield
        self.record({name: perf_counter() - start})

    def record_latency(
        self,
        name: str,
        handler: Callable[[Request], object],
        requests: Sequence[Request],
        warm_up_count: int = _WARM_UP_COUNT,
        ignored_errors: Sequence[type[Exception]] = (),
    ) -> None:
        """Record the median and p95 latency of `handler` over sequential `requests`, under `name`.

        The first `warm_up_count` requests are discarded, and so is any that raises one of
        `ignored_errors`.
        """
        durations = []
        for index, request in enumerate(requests):
            if self._lock and index % max(1, len(requests) // _SWITCH_COUNT) == 0:
                self._lock.yield_lock()
            start = perf_counter()
            with suppress(*ignored_errors):
                handler(request)
                durations.append(perf_counter() - start)
        if len(durations) < len(requests) / 2:
            raise SystemExit(
                f"Only {len(durations)} of {len(requests)} requests for {name!r} succeeded."
            )
        p95 = quantiles(durations[warm_up_count:], n=20, method="inclusive")[-1]
        self.record({name: median(durations[warm_up_count:]), f"{name} p95": p95})


def read_measurements(dataset: Dataset) -> dict[str, float]:
    """Return all measurements of `dataset`, keyed by `<system> <stage> <name>`."""
    return {
        f"{path.parent.name} {path.stem} {name}": value
        for system in ("playrec", "baseline", "rival")
        for path in sorted(dataset.directory.glob(f"{system}/*.json"))
        for name, value in json.loads(path.read_bytes()).items()
    }
