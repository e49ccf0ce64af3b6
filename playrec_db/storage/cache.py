"""Bounds DuckDB's block cache for a catalog that only serves requests."""

import threading
from collections.abc import Callable
from typing import TypeVar

from duckdb import DuckDBPyConnection, OutOfMemoryException

from playrec_db.storage.sql import read_sql

Result = TypeVar("Result")

# The operating system also caches the file, so an evicted block is cheap to read again.
_CACHED_BLOCKS = 4000


class BlockCache:
    """DuckDB keeps every block that it reads, up to a limit that also bounds a query's work.

    So the limit starts low, and rises only when a query needs more. Raising it is a query too,
    and needs memory just when there is none. So some is kept in reserve, and the limit changes only
    while no other query runs that could take it.
    """

    def __init__(self, connection: DuckDBPyConnection) -> None:
        self._cursor, self._reserve_cursor = connection.cursor(), connection.cursor()
        [(block_bytes, self._max_limit)] = connection.execute(
            read_sql("queries/storage/cache_bounds")
        ).fetchall()
        # A query would otherwise spill into the working directory.
        connection.execute("set temp_directory = ''")
        self._condition = threading.Condition()
        self._running_count = 0
        self._requested_limit: int = min(_CACHED_BLOCKS * block_bytes, self._max_limit)
        self._set_limit()

    def run_with_retries(self, query: Callable[[], Result]) -> Result:
        """Call `query`, and retry it with twice the memory limit while it runs out of memory."""
        while True:
            limit = self._acquire()
            try:
                return query()
            except OutOfMemoryException:
                if limit == self._max_limit:
                    raise
                self._request_limit(2 * limit)
            finally:
                self._release()

    def lift_limit(self) -> None:
        """Raise the memory limit to its maximum, permanently."""
        self._request_limit(self._max_limit)
        self.run_with_retries(lambda: None)

    def _request_limit(self, limit: int) -> None:
        with self._condition:
            self._requested_limit = min(max(self._requested_limit, limit), self._max_limit)

    def _acquire(self) -> int:
        with self._condition:
            self._condition.wait_for(
                lambda: self._limit == self._requested_limit or not self._running_count
            )
            if self._limit != self._requested_limit:
                self._set_limit()
            self._running_count += 1
            return self._limit

    def _release(self) -> None:
        with self._condition:
            self._running_count -= 1
            self._condition.notify_all()

    def _set_limit(self) -> None:
        self._reserve_cursor.close()
        self._cursor.execute("set memory_limit = ?", [f"{self._requested_limit} bytes"])
        self._limit: int = self._requested_limit
        if self._limit < self._max_limit:
            self._reserve_cursor = self._cursor.cursor()
            self._reserve_cursor.execute(read_sql("queries/storage/reserve_memory"))
