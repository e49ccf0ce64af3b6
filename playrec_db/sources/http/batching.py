"""Bulk lookups in batches whose size adapts to the service's capacity."""

from asyncio import sleep
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from playrec_db.sources.http.client import HttpClient, TransientError

# Enough to halve a batch of 100 down to one key, and then to try two other keys.
MAX_CONSECUTIVE_FAILURES = 9
FIRST_BACKOFF_SECONDS = 1.0
MAX_BACKOFF_SECONDS = 16.0
SUCCESSES_PER_DOUBLING = 20

T = TypeVar("T")


class BatchHttpClient(HttpClient):
    """A client for `fetch_in_batches`, which does the retrying. It tolerates long delays."""

    max_attempts = 1
    max_retry_after_seconds = 300
    max_response_bytes = 64 * 2**20


async def fetch_in_batches(
    fetch_batch: Callable[[Sequence[str]], Awaitable[Mapping[str, T]]],
    keys: Sequence[str],
    max_batch_size: int,
) -> AsyncIterator[tuple[Sequence[str], Mapping[str, T]]]:
    """Yield each batch of `keys` with the result of `fetch_batch` for it.

    A TransientError halves the batch size and doubles the backoff; it is raised after
    MAX_CONSECUTIVE_FAILURES. A key that fails alone is retried last. If it fails alone again,
    and other requests succeeded in between, it is yielded with an empty result.
    """
    queue, start, batch_size = list(keys), 0, max_batch_size
    success_count = success_streak = failure_streak = 0
    success_count_at_failure: dict[str, int] = {}
    while batch := queue[start : start + batch_size]:
        try:
            result = await fetch_batch(batch)
        except TransientError:
            result = {}
            is_bad_key = len(batch) == 1 and (
                success_count_at_failure.setdefault(batch[0], success_count) < success_count
            )
            if not is_bad_key:
                success_streak, failure_streak = 0, failure_streak + 1
                if failure_streak == MAX_CONSECUTIVE_FAILURES:
                    raise
                if len(batch) == 1:
                    queue.append(queue.pop(start))
                batch_size = max(1, len(batch) // 2)
                backoff_seconds = FIRST_BACKOFF_SECONDS * 2 ** (failure_streak - 1)
                await sleep(min(backoff_seconds, MAX_BACKOFF_SECONDS))
                continue
        else:
            success_count, success_streak, failure_streak = success_count + 1, success_streak + 1, 0
            if success_streak % SUCCESSES_PER_DOUBLING == 0:
                batch_size = min(2 * batch_size, max_batch_size)
        start += len(batch)
        yield batch, result
