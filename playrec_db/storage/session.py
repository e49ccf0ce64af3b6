"""Runs a user's ad hoc SQL, and rewrites DuckDB's errors as actionable messages."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import duckdb
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from playrec_db.errors import PlayrecError
from playrec_db.paths import SQL_DIRECTORY
from playrec_db.storage.catalog import CatalogFile
from playrec_db.storage.damage import diagnose_damage
from playrec_db.storage.runs import attach_runs
from playrec_db.storage.sql import read_sql
from playrec_db.storage.version import COMPATIBLE_REVISIONS, build_outdated_error, check_version
from playrec_db.storage.writer import is_trained, write_catalog

Fetched = TypeVar("Fetched")

_PRIVATE_SUGGESTION = re.compile(r' Did you mean "(?:\w+\.)?(?:serving|internal)\.\w+"\?')


@dataclass(frozen=True, slots=True)
class Session:
    """Has a separate connection, so that no `set` or `use` affects the requests being served."""

    connection: DuckDBPyConnection
    is_trained: bool
    path: Path

    def run(
        self, text: str, fetch: Callable[[DuckDBPyRelation], Fetched], parameters: object = None
    ) -> list[Fetched]:
        """Run each statement of `text` with `parameters`, and apply `fetch` to each result set."""
        try:
            with diagnose_damage(self.path):
                results = [
                    self._run_interruptibly(partial(self._execute, statement, fetch, parameters))
                    for statement in self.connection.extract_statements(text)
                ]
        except duckdb.Error as error:
            raise PlayrecError(self._format_error(error)) from None
        return [fetched for result in results for fetched in result]

    def list_public_names(self) -> dict[str, str]:
        """Return the kind of each public table, view, macro, column and keyword, by name."""
        return dict(self.connection.execute(read_sql("queries/session/public_names")).fetchall())

    def _execute(
        self,
        statement: duckdb.Statement,
        fetch: Callable[[DuckDBPyRelation], Fetched],
        parameters: object,
    ) -> list[Fetched]:
        """Run `statement`, and return `fetch` of its result set, or nothing if it has none."""
        rows = self.connection.sql(
            statement, params=parameters if statement.named_parameters else None
        )
        return [] if rows is None else [fetch(rows)]

    def _run_interruptibly(self, query: Callable[[], Fetched]) -> Fetched:
        """Call `query` on another thread, since DuckDB 2 may not check for Ctrl-C on this one."""
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(query)
            try:
                return future.result()
            finally:
                while not future.done():
                    self.connection.interrupt()
                    wait([future], timeout=0.05)

    def _format_error(self, error: duckdb.Error) -> str:
        # After a blank line, DuckDB repeats the statement.
        cause = " ".join(str(error).partition("\n\n")[0].split())
        cause = re.sub(r"^[\w ]+ Error: ", "", cause)
        cause = _PRIVATE_SUGGESTION.sub("", cause).rstrip(".!")
        missing = re.search(r'with name "?([\w.]+)"? does not exist', cause)
        if missing and not self.is_trained and _is_created_by_training(missing[1]):
            return (
                f"The catalog is not trained yet, so it has no {missing[1]}: run `playrec train`."
            )
        if missing and cause.startswith("Table Function with name score_"):
            names = sorted(path.stem for path in SQL_DIRECTORY.glob("macros/methods/*.sql"))
            choices = ", ".join(["best", *names]).replace("score_", "").replace("_", "-")
            return (
                f"There is no method '{missing[1].removeprefix('score_')}': choose from {choices}."
            )
        if "read-only" in cause:
            if '"evaluation"' in cause:
                return "Evaluation runs cannot be changed: delete their file to start afresh."
            return "The catalog is open for reading: change it with `playrec sql --write`."
        if isinstance(error, duckdb.ParserException):
            return f"That is not valid SQL ({cause}): check its spelling and quotes."
        message = cause if cause.endswith("?") else f"{cause}."
        if isinstance(error, duckdb.CatalogException | duckdb.BinderException):
            return f"{message} `from about` lists the tables, and `describe NAME` their columns."
        return message


@contextmanager
def open_session(path: Path, write: bool = False) -> Iterator[Session]:
    """Open the catalog at `path`. With `write`, changes are saved unless the block raises."""
    with diagnose_damage(path), ExitStack() as stack:
        if write:
            _check_not_outdated(path)
            connection = stack.enter_context(write_catalog(path))
        else:
            connection = stack.enter_context(CatalogFile(path)).cursor()
        attach_runs(connection, path)
        yield Session(connection, is_trained(connection), path)
        if write and _roll_back(connection):
            raise PlayrecError(
                "A transaction was left open, so nothing was saved: end it with commit."
            )


def _check_not_outdated(path: Path) -> None:
    """Raise if `path` needs an upgrade, which the writer would report only after the work."""
    with CatalogFile(path) as catalog:
        cursor = catalog.cursor()
        if check_version(cursor, path) not in COMPATIBLE_REVISIONS and is_trained(cursor):
            raise build_outdated_error(path)


def _roll_back(connection: DuckDBPyConnection) -> bool:
    """Roll back any open transaction of `connection`, and return whether there was one."""
    try:
        connection.execute("rollback")
    except duckdb.TransactionException:
        return False
    return True


def _is_created_by_training(name: str) -> bool:
    paths = [*SQL_DIRECTORY.glob("api/*.sql"), *SQL_DIRECTORY.glob("models/**/*.sql")]
    trained = {path.stem for path in paths if not {"evaluation", "runs"} & {*path.parts[-3:]}}
    return name.lower() in {"serving", *trained}
