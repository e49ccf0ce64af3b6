"""Removes the bytes of deleted rows from a SQLite database file and its write-ahead log."""

import math
import threading
import time

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import OperationalError

# A checkpoint blocks writers while it waits for readers, so each attempt is short.
_CHECKPOINT_TIMEOUT_MILLISECONDS = 50
_CHECKPOINT_ATTEMPTS = 10
# A vacuum blocks writers too, so members must not be able to repeat a slow one at will.
SLOW_VACUUM_CPU_SECONDS = 0.25
_SLOW_VACUUM_INTERVAL_SECONDS = 60


class Eraser:
    """Vacuums the database on request, and records whether a retry is needed."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        # True if the last call of `erase_deleted_rows` failed.
        self.is_pending = False
        self._earliest_vacuum_time = -math.inf

    def erase_deleted_rows(self) -> bool:
        """Return whether the files are now free of deleted rows.

        It fails while another connection holds a transaction open, while the disk is full, and
        for a minute after a slow vacuum.
        A PostgreSQL server manages its own files, so there it does nothing.
        """
        if self._engine.name != "sqlite":
            return True
        with self._lock:
            self.is_pending = True
            if time.monotonic() < self._earliest_vacuum_time:
                return False
            try:
                with self._engine.connect() as connection:
                    # Checkpoint first: under an open reader, each vacuum would only grow the log.
                    if _truncate_log(connection):
                        self._vacuum_database(connection)
                        self.is_pending = not _truncate_log(connection)
            except OperationalError:
                return False
            return not self.is_pending

    def _vacuum_database(self, connection: Connection) -> None:
        """Rewrite the file: `secure_delete` misses the copies that b-tree rebalancing leaves."""
        start_cpu_time = time.thread_time()
        connection.exec_driver_sql("vacuum")
        if time.thread_time() - start_cpu_time >= SLOW_VACUUM_CPU_SECONDS:
            self._earliest_vacuum_time = time.monotonic() + _SLOW_VACUUM_INTERVAL_SECONDS


def _truncate_log(connection: Connection) -> bool:
    """Checkpoint and empty the write-ahead log; return False if `connection` was blocked."""
    default_timeout = connection.exec_driver_sql("pragma busy_timeout").scalar_one()
    connection.exec_driver_sql(f"pragma busy_timeout = {_CHECKPOINT_TIMEOUT_MILLISECONDS}")
    try:
        for _ in range(_CHECKPOINT_ATTEMPTS):
            if not connection.exec_driver_sql("pragma wal_checkpoint(truncate)").one().busy:
                return True
            time.sleep(_CHECKPOINT_TIMEOUT_MILLISECONDS / 1000)
        return False
    finally:
        connection.exec_driver_sql(f"pragma busy_timeout = {default_timeout}")
