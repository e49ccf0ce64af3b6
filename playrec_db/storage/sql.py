"""Reads and runs the files under sql/."""

import re
from collections.abc import Mapping
from functools import cache
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from playrec_db.paths import SQL_DIRECTORY

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray


@cache
def read_sql(name: str) -> str:
    """Return the text of the file `name`, such as `models/tracks`."""
    return (SQL_DIRECTORY / f"{name}.sql").read_text(encoding="utf-8")


def read_directories(*directories: str) -> dict[str, str]:
    """Return the text of each file in `directories`, by the name of the object it creates."""
    return {
        path.stem: read_sql(f"{directory}/{path.stem}")
        for directory in directories
        for path in sorted((SQL_DIRECTORY / directory).glob("*.sql"))
    }


def run_script(connection: DuckDBPyConnection, name: str, /, **values: object) -> None:
    """Run each statement of the file `name`, binding those of `values` that it uses."""
    for statement in connection.extract_statements(read_sql(name)):
        connection.execute(statement, {key: values[key] for key in statement.named_parameters})


def insert_rows(connection: DuckDBPyConnection, table: str, rows: "pa.Table") -> None:
    """Append `rows` to `table`, matching columns by name."""
    connection.register("new_rows", rows)
    connection.execute(f"insert into {table} by name from new_rows")
    connection.unregister("new_rows")


def fetch_lookup_array(connection: DuckDBPyConnection, query: str) -> "NDArray[np.int32]":
    """Return the second column of `query` as an array indexed by its first column."""
    import numpy as np

    keys, values = map(np.asarray, connection.execute(query).fetchnumpy().values())
    lookup = np.zeros(keys.max(initial=0) + 1, np.int32)
    lookup[keys] = values
    return lookup


def install(connection: DuckDBPyConnection, *directories: str) -> None:
    """Create the objects in `directories`, in dependency order."""
    if any(directory.startswith("macros/") for directory in directories):
        connection.execute("create schema if not exists internal")
    for text in sort_by_dependency(read_directories(*directories)).values():
        connection.execute(text)


def sort_by_dependency(texts: Mapping[str, str]) -> dict[str, str]:
    """Sort `texts` topologically, each after those whose names it mentions."""
    dependencies = {
        name: sorted(extract_words(text) & texts.keys() - {name}) for name, text in texts.items()
    }
    return {name: texts[name] for name in TopologicalSorter(dependencies).static_order()}


def extract_words(sql: str) -> set[str]:
    """Return the words of `sql` outside its comments and string literals."""
    return set(re.findall(r"\w+", re.sub(r"--.*|'[^']*'", " ", sql)))
