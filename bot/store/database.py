"""Opens, migrates and verifies the store's database."""

import re
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.util import CommandError
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Table,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from playrec_db.errors import DamagedFileError, StorageError
from playrec_db.paths import MIGRATIONS_DIRECTORY

STORE_FILENAME = "playrec-memory.sqlite"
VERSION_TABLE = "playrec_memory_version"

_MIGRATION_LOCK_ID = int.from_bytes(b"playrec")
_OWNER_ONLY_MODE = 0o600
_FIRST_OPTION = re.compile(r"\?\w{1,40}=")
# The parts of a PostgreSQL error that may quote the URL.
_URL_FRAGMENT = re.compile(r"""["'].*["']|port \d+""")


def build_sqlite_url(path: Path) -> URL:
    """Return the URL of the SQLite file `path`."""
    return URL.create("sqlite", database=str(path))


def get_sqlite_path(url: str | URL) -> Path | None:
    """Return the file that `url` names, or None if it is not a SQLite URL."""
    parsed_url = _parse_url(url)
    is_sqlite = parsed_url.get_backend_name() == "sqlite"
    return Path(parsed_url.database) if is_sqlite and parsed_url.database else None


def open_database(url: str | URL) -> Engine:
    """Return an engine for `url`, without migrating. A new SQLite file gets mode 0600."""
    parsed_url = _parse_url(url)
    # hide_parameters keeps what members typed out of the log.
    match parsed_url.get_backend_name():
        case "sqlite" if parsed_url.database:
            engine = create_engine(parsed_url, hide_parameters=True)
            _protect_file(engine, Path(parsed_url.database))
            event.listen(engine, "connect", _configure_sqlite)
            return engine
        case "postgresql" | "postgres":
            parsed_url = parsed_url.set(drivername="postgresql+psycopg")
            try:
                return create_engine(parsed_url, hide_parameters=True, pool_pre_ping=True)
            except ImportError:
                raise StorageError(
                    'PostgreSQL needs its driver; in the clone, run: pip install ".[postgres]"'
                ) from None
    raise StorageError(
        "Set PLAYREC_MEMORY_URL to sqlite:///FILE or postgresql://USER:PASSWORD@HOST/DATABASE."
    )


def store_exists(url: str | URL) -> bool:
    """Return whether the database at `url` holds a store, without creating one."""
    parsed_url = _parse_url(url)
    if parsed_url.get_backend_name() == "sqlite" and not Path(parsed_url.database or "").exists():
        return False
    engine = open_database(url)
    try:
        with translate_errors(engine):
            return inspect(engine).has_table(VERSION_TABLE)
    finally:
        engine.dispose()


def describe_database(engine: Engine) -> str:
    """Name `engine` for a message. A PostgreSQL URL is omitted: any part may hold the password."""
    return str(engine.url.database) if engine.name == "sqlite" else "a PostgreSQL database"


@contextmanager
def translate_errors(engine: Engine) -> Iterator[None]:
    """Raise a StorageError for a driver or migration error of `engine`."""
    try:
        yield
    except DBAPIError as error:
        if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise StorageError(
                f"The bot's memory, {describe_database(engine)}, is locked by another program; "
                "end that program's transaction and try again."
            ) from None
        if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise StorageError(
                f"The disk is full, so {describe_database(engine)} was not changed; "
                "free space and try again."
            ) from None
        cause = "".join(
            _URL_FRAGMENT.sub("…", part)
            for part in str(error.orig).partition("\n")[0].split("FATAL:")
        )
        raise StorageError(
            f"The bot's memory, {describe_database(engine)}, cannot be used ({cause}); "
            "check PLAYREC_MEMORY_URL."
        ) from None
    except CommandError:
        raise StorageError(
            f"The bot's memory, {describe_database(engine)}, comes from a newer playrec; "
            "upgrade playrec."
        ) from None


@contextmanager
def begin_schema_transaction(engine: Engine) -> Iterator[Connection]:
    """Yield a transaction on `engine`, under a lock that serializes concurrent schema changes."""
    with translate_errors(engine), engine.begin() as connection:
        if engine.name == "postgresql":
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK_ID)))
        else:
            connection.exec_driver_sql("begin immediate")
        yield connection


def get_revision(connection: Connection) -> str | None:
    """Return the last migration applied to `connection`, or None for an empty database."""
    context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
    return context.get_current_revision()


def migrate_store(connection: Connection, revision: str = "head") -> None:
    """Apply the migrations up to `revision` on `connection`."""
    config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
    config.set_main_option(
        "script_location", str(MIGRATIONS_DIRECTORY / "memory").replace("%", "%%")
    )
    command.upgrade(config, revision)


def build_upsert(engine: Engine, table: Table) -> postgresql.Insert | sqlite.Insert:
    """Return an insert into `table` that supports `on conflict`, in the dialect of `engine`."""
    return sqlite.insert(table) if engine.name == "sqlite" else postgresql.insert(table)


def _parse_url(url: str | URL) -> URL:
    if isinstance(url, str) and not url.startswith("sqlite"):
        # The last @ before the options begins the host. Any others are in the password.
        at_sign_count = _FIRST_OPTION.split(url)[0].count("@")
        url = url.replace("@", "%40", max(at_sign_count - 1, 0))
    try:
        return make_url(url)
    except (ArgumentError, ValueError):
        return URL.create("unreadable")


def _protect_file(engine: Engine, path: Path) -> None:
    """Create `path` or restrict its mode, and make `engine` fail if the file is replaced."""
    try:
        if not path.exists():
            path.touch(_OWNER_ONLY_MODE)
        initial_stat = path.stat()
    except OSError as error:
        raise StorageError(
            f"The bot's memory, {path}, cannot be opened ({error.strerror}); "
            "check --db and PLAYREC_MEMORY_URL."
        ) from None
    # Only a world-readable mode is changed; group access is the operator's choice.
    if initial_stat.st_mode & stat.S_IROTH and path.is_file():
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{path}{suffix}").chmod(_OWNER_ONLY_MODE)

    def check_same_file(*_: object) -> None:
        # SQLite would keep committing to a deleted file, and those writes would be lost.
        if not path.exists() or path.stat().st_ino != initial_stat.st_ino:
            raise StorageError(
                f"The bot's memory, {path}, was deleted or replaced while in use. Stop the bot, "
                "run `playrec restore` if you have a backup, and start it again."
            )

    for event_name in ("do_connect", "checkout"):
        event.listen(engine, event_name, check_same_file)


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # With a write-ahead log, a reply never waits for another member's write.
    for pragma in ("journal_mode = wal", "foreign_keys = on", "secure_delete = on"):
        connection.execute(f"pragma {pragma}")


# Result codes that come from the environment, and say nothing about the file's content.
_ENVIRONMENT_CODES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
}
_READ_ERROR_CODES = {sqlite3.SQLITE_IOERR_READ, sqlite3.SQLITE_IOERR_SHORT_READ}


def verify_store(url: str | URL) -> None:
    """Raise DamagedFileError if `url` names an existing SQLite file that fails SQLite's checks."""
    path = get_sqlite_path(url)
    if not (path and path.is_file()):
        return
    engine = open_database(url)
    try:
        with translate_errors(engine), report_sqlite_damage(path), engine.connect() as connection:
            if problem := _find_problem(connection, path):
                raise DamagedFileError(path, problem)
    finally:
        engine.dispose()


@contextmanager
def report_sqlite_damage(path: Path | None) -> Iterator[None]:
    """Attribute unreadable pages and invalid values to the SQLite file `path`, if it is given."""
    try:
        yield
    # The driver and SQLAlchemy raise the last two for invalid text, JSON and dates.
    except (DBAPIError, ValueError, TypeError) as error:
        if path is None or (isinstance(error, DBAPIError) and _is_environment_error(error)):
            raise
        # The original message may quote a member's text.
        raise DamagedFileError(path, "part of it cannot be read") from None


def is_lock_error(error: BaseException | None) -> bool:
    """Return whether `error` arose because another connection has locked a SQLite database."""
    while error and not hasattr(error, "sqlite_errorcode"):
        error = error.__cause__ or error.__context__
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def _is_environment_error(error: DBAPIError) -> bool:
    if not isinstance(error.orig, sqlite3.Error):
        return True
    code = getattr(error.orig, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
    primary_code = code & 0xFF
    if primary_code == sqlite3.SQLITE_IOERR:
        return code not in _READ_ERROR_CODES
    return primary_code in _ENVIRONMENT_CODES


def _find_problem(connection: Connection, path: Path) -> str | None:
    if path.stat().st_size % connection.exec_driver_sql("pragma page_size").scalar_one():
        return "it is truncated"
    if connection.exec_driver_sql("pragma integrity_check(1)").scalar() != "ok":
        return "it fails SQLite's integrity check"
    table_names = set(inspect(connection).get_table_names())
    if VERSION_TABLE not in table_names and table_names >= {"opinions", "servers"}:
        return f"the table {VERSION_TABLE} is missing"
    return None
