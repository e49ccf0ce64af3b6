"""Runs the files under sql/ as prepared statements, from any number of threads."""

import re
import threading
from collections.abc import Callable, Hashable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from duckdb import DuckDBPyConnection

from playrec_db.storage.cache import BlockCache, Result
from playrec_db.storage.damage import report_damage
from playrec_db.storage.sql import read_sql

if TYPE_CHECKING:
    import pyarrow as pa
    from numpy.typing import NDArray

# Up to this many keys are fetched through an index, where DuckDB's default is 50. Past it, a scan
# of two million tracks is quicker.
_MAX_INDEX_SCAN_KEYS = 8_000
_MAX_PLANS = 64


class Queries:
    """Executes named queries, with a cache of prepared statements for each thread.

    A value that a file names as `$name` is a parameter. One that it reads with
    `getvariable` is a constant of the plan, so each of its values has its own prepared statement.
    """

    def __init__(
        self,
        connection: DuckDBPyConnection,
        cache: BlockCache | None = None,
        path: Path | None = None,
    ) -> None:
        """Run queries on `connection`, within `cache`. A damage error names the file `path`."""
        self._connection, self._cache, self._path = connection, cache, path
        [(self._search_path,)] = connection.execute(
            "select coalesce(nullif(current_setting('search_path'), ''), current_database())"
        ).fetchall()
        self._thread = threading.local()
        self._cursor_lock = threading.Lock()

    def cursor(self) -> DuckDBPyConnection:
        """Return this thread's cursor. Its queries are not retried, so lift the cache limit."""
        if self._cache:
            self._cache.lift_limit()
        return self._get_cursor()

    def _get_cursor(self) -> DuckDBPyConnection:
        if not hasattr(self._thread, "cursor"):
            with self._cursor_lock:
                cursor = self._connection.cursor()
            cursor.execute("set search_path = ?", [self._search_path])
            cursor.execute(
                "set enable_progress_bar = false;"
                # A query then completes inside `execute`, which can retry it.
                "set streaming_buffer_size = '1GB';"
                f"set dynamic_or_filter_threshold = {_MAX_INDEX_SCAN_KEYS};"
                f"set index_scan_max_count = {2 * _MAX_INDEX_SCAN_KEYS}"
            )
            self._thread.cursor, self._thread.plans, self._thread.variables = cursor, {}, {}
        thread_cursor: DuckDBPyConnection = self._thread.cursor
        return thread_cursor

    def execute(self, name: str, /, **values: Any) -> DuckDBPyConnection:
        """Run the query `name` with `values`, and return the cursor that holds its result."""
        return self._run_guarded(
            lambda: self._get_cursor().execute(self._prepare_call(name, values))
        )

    def fetch_table(self, name: str, /, **values: Any) -> "pa.Table":
        """Return the rows of the query `name`, run with `values`, as an Arrow table."""
        return self._run_guarded(
            lambda: self._get_cursor().sql(self._prepare_call(name, values)).to_arrow_table()
        )

    def fetch_rows(self, name: str, /, **values: Any) -> list[tuple[Any, ...]]:
        """Return the rows of the query `name`, run with `values`."""
        with report_damage(self._path):
            return self.execute(name, **values).fetchall()

    def fetch_columns(self, name: str, /, **values: Any) -> list["NDArray[Any]"]:
        """Return the columns of the query `name`, run with `values`, as NumPy arrays."""
        import numpy as np

        with report_damage(self._path):
            return [*map(np.asarray, self.execute(name, **values).fetchnumpy().values())]

    def _run_guarded(self, query: Callable[[], Result]) -> Result:
        """Run `query` within the cache's memory limit, and report a damaged file."""
        with report_damage(self._path):
            return self._cache.run_with_retries(query) if self._cache else query()

    def _prepare_call(self, name: str, values: dict[str, Any]) -> str:
        """Bind `values` to variables, and return the statement that executes the query `name`."""
        cursor = self._get_cursor()
        parameters = _list_parameters(name)
        constants = {key: value for key, value in values.items() if key not in parameters}
        # `execute` takes no bound values itself, so they reach it through one variable.
        variables = (
            constants | {"arguments": {key: values[key] for key in parameters}}
            if parameters
            else constants
        )
        for variable, value in variables.items():
            if (variable, value) not in self._thread.variables.items():
                cursor.execute(f"set variable {variable} = ?", [value])
                self._thread.variables[variable] = value
        arguments = ", ".join(f"{key} := getvariable('arguments')['{key}']" for key in parameters)
        plan = self._get_plan(name, repr(constants))
        return f"execute {plan}({arguments})" if arguments else f"execute {plan}"

    def _get_plan(self, name: str, constants: Hashable) -> str:
        plans: dict[Hashable, str] = self._thread.plans
        if (name, constants) not in plans:
            if len(plans) == _MAX_PLANS:
                plans.clear()
            plan = f"plan_{len(plans)}"
            self._get_cursor().execute(f"prepare {plan} as {read_sql(name)}")
            plans[name, constants] = plan
        return plans[name, constants]


@cache
def _list_parameters(name: str) -> tuple[str, ...]:
    return tuple(sorted(set(re.findall(r"\$([a-z]\w*)", read_sql(name)))))


def to_json(value: object) -> str:
    """Serialize `value` for a query, since JSON binds far faster than lists and structs."""
    return msgspec.json.encode(value).decode()
