"""Keeps a catalog's macros and public views in sync with the files under sql/.

Private macros live in the schema `internal`, and trained tables in `serving`. `main` is shared with
the user, so no object is created there under a name that they have used.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache

import duckdb
from duckdb import DuckDBPyConnection

from playrec_db.errors import PlayrecError
from playrec_db.paths import SQL_DIRECTORY
from playrec_db.storage.sql import (
    extract_words,
    read_directories,
    read_sql,
    run_script,
    sort_by_dependency,
)

# Raise this when a stored array or a feature of the ranker changes, so that catalogs are retrained.
MODEL_FORMAT = 3
_SETTING = re.compile(r"^-- setting (\w+), ([\d.]+) (?:or more|to ([\d.]+)): (.*)", re.MULTILINE)
# Evaluation creates its macros in a separate database.
_EXCLUDED_DIRECTORIES = ("evaluation",)


@cache
def _read_private_macros() -> dict[str, str]:
    return sort_by_dependency(read_directories(*_list_macro_directories()))


@cache
def _get_macros_hash() -> str:
    """Return a hash of every macro and view. If it changes, they are installed again."""
    return _hash_sql(
        [*read_directories(*_list_macro_directories()).values(), *read_directories("api").values()]
    )


@cache
def get_models_hash() -> str:
    """Return a hash of the trained models' format. If it changes, a catalog needs training."""
    definitions = read_directories("models", "models/audio", "macros/names", "macros/index")
    return _hash_sql([str(MODEL_FORMAT), *definitions.values()])


def is_servable(connection: DuckDBPyConnection) -> bool:
    """Return whether the catalog of `connection` has models in the current format."""
    records = dict(connection.execute(read_sql("queries/serve/models")).fetchall())
    return bool(json.loads(records.get("playlist_index", "{}")).get("shape") == get_models_hash())


def install_macros(connection: DuckDBPyConnection) -> None:
    """Create each macro and view whose tables exist on `connection`, and check that it binds."""
    private, public = _read_private_macros(), sort_by_dependency(read_directories("api"))
    is_trained = is_servable(connection)
    deferred = set() if is_trained else _list_training_dependents(private, public)

    connection.begin()  # One transaction avoids an fsync for each statement.
    run_script(connection, "queries/storage/installed")
    _store_method_settings(connection)
    _drop_stale_macros(connection, [*private])
    # Any other macro may come to need if_else: see _execute_definition.
    for name, text in ({"if_else": private["if_else"]} | private).items():
        if name not in deferred:
            _execute_definition(connection, name, text)
    user_objects = _clear_main(connection)
    objects = _build_table_views(connection) | {
        name: text for name, text in public.items() if f"main.{name}" not in deferred
    }
    conflicts = [name for name, text in objects.items() if (name, _is_macro(text)) in user_objects]
    for name in [name for name in objects if name not in conflicts]:
        _execute_definition(connection, name, objects[name])
    connection.execute(
        read_sql("queries/storage/record_installed"),
        {"names": [*objects.keys() - conflicts], "hash": _get_macros_hash()},
    )
    connection.commit()
    if is_trained:
        for name in read_directories("macros/methods"):
            check_scorer(connection, name.removeprefix("score_"))
        if not any(_is_macro(objects[name]) for name in conflicts):
            _execute_definition(connection, "sql/api", read_sql("queries/storage/bind_api"))


def parse_settings(sql: str) -> list[tuple[str, float, float, str]]:
    """Return the name, bounds and description of each setting that a method's `sql` declares."""
    return [
        (name, float(minimum), float(maximum or "inf"), description)
        for name, minimum, maximum, description in _SETTING.findall(sql)
    ]


def _store_method_settings(connection: DuckDBPyConnection) -> None:
    rows = [
        (macro.removeprefix("score_").replace("_", "-"), *setting[:3])
        for macro, sql in read_directories("macros/methods").items()
        for setting in parse_settings(sql)
    ]
    columns = zip(
        ("methods", "names", "minimums", "maximums"), zip(*rows, strict=True), strict=True
    )
    run_script(
        connection,
        "queries/storage/store_method_settings",
        **{name: [*column] for name, column in columns},
    )


def refresh_macros(connection: DuckDBPyConnection) -> None:
    """Shadow the private macros with in-memory ones, if those of `connection` are stale."""
    [(installed,)] = connection.execute(read_sql("queries/storage/installed_hash")).fetchall()
    connection.execute("create schema memory.internal")
    connection.execute("set search_path = 'playrec.main,memory.internal,playrec.internal'")
    if installed != _get_macros_hash():
        for name, text in _read_private_macros().items():
            create_in_memory(connection, name, text)


def create_in_memory(connection: DuckDBPyConnection, name: str, text: str) -> None:
    """Create the private macro `name`, defined by `text`, for this process only."""
    _execute_definition(
        connection, name, re.sub(r"(macro (?:table )?)internal\.", r"\1memory.internal.", text)
    )


def check_scorer(connection: DuckDBPyConnection, method: str) -> None:
    """Raise unless the macro of `method` binds, and returns a scorer's columns."""
    connection.execute("set variable scorer = ?", [method])
    _execute_definition(connection, f"score_{method}", read_sql("queries/storage/bind_scorer"))


def _list_macro_directories() -> list[str]:
    names = sorted(path.name for path in (SQL_DIRECTORY / "macros").iterdir())
    return [f"macros/{name}" for name in names if name not in _EXCLUDED_DIRECTORIES]


def _execute_definition(connection: DuckDBPyConnection, name: str, text: str) -> None:
    if not duckdb.__version__.startswith("1."):
        # DuckDB 2 stores if() as a function, which a DuckDB 1.5 client does not have.
        text = re.sub(r"\bif\((?!\))", "internal.if_else(", text)
    try:
        connection.execute(text)
    except (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException) as error:
        cause = " ".join(str(error).partition("\n\n")[0].split())
        raise PlayrecError(f"The SQL of {name} is not valid ({cause}): correct it.") from None


def _drop_stale_macros(connection: DuckDBPyConnection, names: list[str]) -> None:
    """Drop the private macros that an earlier version installed, and that are not in `names`."""
    query = read_sql("queries/storage/stale_macros")
    for kind, name in connection.execute(query, {"names": names}).fetchall():
        connection.execute(f'drop {kind} internal."{name}"')


def _clear_main(connection: DuckDBPyConnection) -> set[tuple[str, bool]]:
    """Drop playrec's objects in `main`. Return each remaining name, and whether it is a macro."""
    objects = connection.execute(read_sql("queries/storage/public_objects")).fetchall()
    for kind, name, is_managed in objects:
        if is_managed:
            connection.execute(f"drop {kind} main.{name}")
    return {
        (name, kind.startswith("macro")) for kind, name, is_managed in objects if not is_managed
    }


def _build_table_views(connection: DuckDBPyConnection) -> dict[str, str]:
    def quote(comment: str) -> str:
        return "'" + comment.replace("'", "''") + "'"  # `comment on` takes no parameters.

    tables = connection.execute(read_sql("queries/storage/public_tables")).fetchall()
    return {
        table: f"create view main.{table} as from {schema}.{table};"
        f"comment on view main.{table} is {quote(comment)};"
        + "".join(
            f"comment on column main.{table}.{column} is {quote(description)};"
            for column, description in columns.items()
        )
        for schema, table, comment, columns in tables
    }


def _list_training_dependents(private: dict[str, str], public: dict[str, str]) -> set[str]:
    deferred = {"serving"}
    for name, text in [*private.items(), *((f"main.{key}", sql) for key, sql in public.items())]:
        if extract_words(text) & {name.removeprefix("main.") for name in deferred}:
            deferred.add(name)
    return deferred


def _is_macro(text: str) -> bool:
    return "create or replace macro" in text


def _hash_sql(texts: Iterable[str]) -> str:
    code = (" ".join(re.sub(r"--.*", "", text).split()) for text in texts)
    return hashlib.sha256("\n".join(code).encode()).hexdigest()[:16]
