"""The thread pools that query the catalog, and their fair allocation among members."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from weakref import WeakValueDictionary

# A member occupies at most one thread of a pool, so a second is always left for the others.
_MIN_THREADS = 2
# Past this many members waiting, a suggestion would arrive too late to be shown.
_MAX_COMPLETIONS = 20

T = TypeVar("T")


class KeyedLocks:
    """A first-in, first-out lock for each id, which exists only while it is in use."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    def __getitem__(self, key: int) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())


class Workers:
    """One thread pool for lists, and one for autocomplete."""

    def __init__(self, thread_count: int) -> None:
        thread_count = max(thread_count, _MIN_THREADS)
        self._list_pool = ThreadPoolExecutor(thread_count, "lists")
        # A request holds its member's lock while it uses `run_job` or `file_readers`. Each member
        # then has at most one job running or queued, so members are served round-robin.
        self.member_locks = KeyedLocks()
        # A full queue must not hold all of its files in memory at once.
        self.file_readers = asyncio.Semaphore(thread_count)
        # Completion cannot be deferred, so it must not queue behind lists.
        self._completion_pool = ThreadPoolExecutor(_MIN_THREADS, "completion")
        self._completion_slots = asyncio.Semaphore(_MAX_COMPLETIONS)
        self._completion_locks = KeyedLocks()
        self._latest_completions: dict[int, object] = {}

    async def run_job(self, job: Callable[[], T]) -> T:
        """Run `job` in the pool for lists, and return its result."""
        return await asyncio.get_running_loop().run_in_executor(self._list_pool, job)

    async def run_completion(self, member_id: int, job: Callable[[], list[T]]) -> list[T]:
        """Run `job`, or return [] if a later job of `member_id` supersedes it while it waits."""
        self._latest_completions[member_id] = job
        async with self._completion_locks[member_id]:
            if self._latest_completions.get(member_id) is not job:
                return []
            del self._latest_completions[member_id]
            if self._completion_slots.locked():
                return []
            async with self._completion_slots:
                return await asyncio.get_running_loop().run_in_executor(self._completion_pool, job)

    def close(self) -> None:
        """Cancel the queued jobs, and wait for the running ones."""
        for pool in (self._list_pool, self._completion_pool):
            pool.shutdown(cancel_futures=True)
