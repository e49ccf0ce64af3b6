"""Maps a function over batches of requests, on every core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Large enough to amortize a query's fixed cost, and small enough for DuckDB to use index scans.
_BATCH_SIZE = 8
_MAX_WORKERS = 8


def map_batches(
    items: Iterable[Item], process_batch: Callable[[Sequence[Item]], list[Result]]
) -> Iterator[Result]:
    """Yield the results of `process_batch` over `items` in order, with few batches in memory."""
    worker_count = min(os.cpu_count() or 1, _MAX_WORKERS)
    remaining = iter(items)
    first_batch = list(islice(remaining, _BATCH_SIZE))
    # The first batch runs on the caller's thread, whose statements are already prepared.
    yield from process_batch(first_batch) if first_batch else ()
    futures: deque[Future[list[Result]]] = deque()
    with ThreadPoolExecutor(worker_count) as pool:
        while batch := list(islice(remaining, _BATCH_SIZE)):
            futures.append(pool.submit(process_batch, batch))
            if len(futures) > 2 * worker_count:
                yield from futures.popleft().result()
        for future in futures:
            yield from future.result()
