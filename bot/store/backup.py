"""Backs up and restores a catalog with the bot's store.

Both files are staged and verified before either replaces anything.
"""

import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from alembic.util import CommandError
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    MetaData,
    RowMapping,
    column,
    insert,
    inspect,
    select,
    table,
)

from playrec_db.errors import DamagedFileError, PlayrecError, StorageError
from playrec_db.storage.backup import (
    alias_path,
    check_no_writer,
    copy_catalog,
    get_mode,
    set_access,
    stage_file,
    swap_file,
)

from . import tables
from .database import (
    STORE_FILENAME,
    VERSION_TABLE,
    begin_schema_transaction,
    build_sqlite_url,
    describe_database,
    get_sqlite_path,
    is_lock_error,
    migrate_store,
    open_database,
    report_sqlite_damage,
    store_exists,
    translate_errors,
    verify_store,
)

# The default filename, so that the bot can run directly from a backup.
CATALOG_FILENAME = "playrec.duckdb"
_BATCH_SIZE = 500
_SELECT_REVISION = select(table(VERSION_TABLE, column("version_num")))


def create_backup(
    catalog_path: Path, store_url: str | URL, backup_directory: Path, overwrite: bool = False
) -> list[Path]:
    """Copy `catalog_path` and `store_url` into `backup_directory`; return the copies' paths.

    The store's copy is always a SQLite file. An earlier backup is replaced only with `overwrite`.
    """
    catalog_copy, store_copy = (
        backup_directory / CATALOG_FILENAME,
        backup_directory / STORE_FILENAME,
    )
    if not catalog_path.is_file():
        raise PlayrecError(f"There is no catalog at {catalog_path}: name yours with --db.")
    store_path = get_sqlite_path(store_url)
    _check_target(catalog_path, catalog_copy, overwrite)
    _check_target(store_path, store_copy, overwrite)
    with ExitStack() as stack:
        owner_path = catalog_copy if catalog_copy.exists() else catalog_path
        catalog_draft = stack.enter_context(stage_file(catalog_copy, owner_path))
        copy_catalog(catalog_path, catalog_draft)
        set_access(catalog_draft, owner_path, get_mode(catalog_path) & get_mode(owner_path))
        drafts = {catalog_copy: catalog_draft}
        if _check_store(store_url, store_copy):
            owner_path = store_copy if store_copy.exists() else store_path or catalog_path
            store_draft = stack.enter_context(stage_file(store_copy, owner_path))
            with alias_path(store_draft, store_copy):
                copy_store(store_url, build_sqlite_url(store_draft))
            set_access(store_draft, owner_path, _get_store_mode(store_copy))
            drafts[store_copy] = store_draft
        for target, draft in drafts.items():
            stack.enter_context(swap_file(draft, target))
    return [*drafts]


def restore_backup(
    backup_directory: Path, catalog_path: Path, store_url: str | URL, overwrite: bool = False
) -> bool:
    """Restore `catalog_path` and `store_url` from `backup_directory`.

    Return whether the backup had a store. Existing data, intact or damaged, is replaced only with
    `overwrite`.
    """
    saved_catalog, saved_store = (
        backup_directory / CATALOG_FILENAME,
        backup_directory / STORE_FILENAME,
    )
    if not saved_catalog.is_file():
        raise PlayrecError(
            f"{backup_directory} holds no backup: name a directory that `playrec backup` wrote."
        )
    _check_target(saved_catalog, catalog_path, overwrite)
    has_saved_store = saved_store.exists()
    if has_saved_store and (store_path := get_sqlite_path(store_url)):
        # `copy_store` checks whether the database already holds a store.
        _check_target(saved_store, store_path, overwrite=True)
    owner_path = _choose_owner(catalog_path, saved_catalog)
    with (
        stage_file(catalog_path, owner_path, keep_lock=True) as catalog_draft,
        ExitStack() as stack,
    ):
        store_draft = catalog_draft.with_name("memory")
        with _translate_backup_errors(saved_catalog):
            copy_catalog(saved_catalog, catalog_draft)
        if has_saved_store:
            with _translate_backup_errors(saved_store):
                _copy_saved_store(saved_store, store_draft)
        mode = get_mode(catalog_path if catalog_path.exists() else saved_catalog)
        set_access(catalog_draft, owner_path, mode)
        check_no_writer(catalog_path)
        stack.enter_context(swap_file(catalog_draft, catalog_path))
        if has_saved_store:
            _restore_store(store_draft, store_url, catalog_path, overwrite)
    return has_saved_store


def _check_target(source: Path | None, target: Path, overwrite: bool) -> None:
    if not target.exists():
        return
    if source and source.exists() and target.samefile(source):
        raise PlayrecError(f"{target} would be copied onto itself: name another directory.")
    if not overwrite:
        raise PlayrecError(f"{target} is there already: add --replace to overwrite it.")


def _check_store(store_url: str | URL, store_copy: Path) -> bool:
    """Return whether `store_url` exists. Raise if it is damaged, or lost since `store_copy`."""
    verify_store(store_url)
    if store_exists(store_url):
        return True
    if (path := get_sqlite_path(store_url)) and path.exists():
        raise DamagedFileError(path, "it has none of playrec's tables")
    if store_copy.exists():
        raise PlayrecError(
            f"{store_copy} holds a memory, but the bot has none now, so the backup was kept: "
            "check PLAYREC_MEMORY_URL, restore the backup, or name another directory."
        )
    return False


def _copy_saved_store(saved_store: Path, draft: Path) -> None:
    """Verify `saved_store` by copying its rows to `draft`. The backup may be read-only."""
    # SQLite writes to a database and its directory even to read it.
    snapshot = shutil.copyfile(saved_store, draft.with_name("snapshot"))
    if (wal_path := Path(f"{saved_store.resolve()}-wal")).exists():
        shutil.copyfile(wal_path, f"{snapshot}-wal")
    with alias_path(snapshot, saved_store):
        verify_store(build_sqlite_url(snapshot))
        copy_store(build_sqlite_url(snapshot), build_sqlite_url(draft))


def _restore_store(source: Path, store_url: str | URL, catalog_path: Path, overwrite: bool) -> None:
    """Write the verified SQLite file `source` to `store_url`.

    A new file gets the owner of `catalog_path`.
    """
    path = get_sqlite_path(store_url)
    if path is None or path.exists():
        # A transaction keeps other programs' tables, and is safe beside open connections.
        try:
            verify_store(store_url)
            copy_store(build_sqlite_url(source), store_url, overwrite)
            return
        except StorageError as error:
            # Damage has many symptoms, so any failure but a lock leads to a new file.
            if path is None or is_lock_error(error):
                raise
    _check_target(source, path, overwrite)
    owner_path = path if path.exists() else catalog_path
    with stage_file(path, owner_path) as draft:
        shutil.copyfile(source, draft)
        set_access(draft, owner_path, _get_store_mode(path))
        with swap_file(draft, path):
            verify_store(store_url)


def _choose_owner(catalog_path: Path, saved_catalog: Path) -> Path:
    """Return the path whose owner a restored `catalog_path` gets, if owners can be changed."""
    if catalog_path.exists():
        return catalog_path
    directory = next(parent for parent in catalog_path.absolute().parents if parent.exists())
    return directory if directory.stat().st_uid != 0 else saved_catalog


def _get_store_mode(path: Path) -> int:
    """Return the mode for a store that replaces `path`: the same, unless it is world-readable."""
    is_restricted = path.exists() and not get_mode(path) & stat.S_IROTH
    return get_mode(path) if is_restricted else 0o600


@contextmanager
def _translate_backup_errors(path: Path) -> Iterator[None]:
    """Translate a failure to read the backup's file `path` into advice for a restore."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise PlayrecError(
            f"{path} cannot be read ({error.strerror}), so nothing was restored: check its owner."
        ) from None
    try:
        yield
    except DamagedFileError as error:
        raise PlayrecError(
            f"{path} is damaged ({error.symptom}), so nothing was restored: name another backup."
        ) from None


def copy_store(source_url: str | URL, target_url: str | URL, overwrite: bool = False) -> None:
    """Atomically copy a snapshot of `source_url` to `target_url`, each SQLite or PostgreSQL.

    An existing store is replaced only with `overwrite`. The source is not migrated, so the older
    release can still use a copy that was made before an upgrade.
    """
    source = open_database(source_url)
    target = open_database(target_url)
    source_path = get_sqlite_path(source_url)
    try:
        with translate_errors(source), source.connect() as source_connection:
            _begin_snapshot(source_connection)
            with report_sqlite_damage(source_path):
                revision = _read_revision(source_connection)
            with begin_schema_transaction(target) as target_connection:
                if not overwrite and inspect(target_connection).has_table(VERSION_TABLE):
                    raise StorageError(
                        f"The bot's memory, {describe_database(target)}, is there already: "
                        "add --replace to overwrite it."
                    )
                _reflect_tables(target_connection, VERSION_TABLE).drop_all(target_connection)
                _create_tables(target_connection, revision, source)
                # An insert fails too, for a source row that violates a constraint.
                with report_sqlite_damage(source_path):
                    _copy_rows(source_connection, target_connection)
        _flush_log(target)
    finally:
        source.dispose()
        target.dispose()


def _read_revision(source_connection: Connection) -> str:
    revisions = source_connection.scalars(_SELECT_REVISION).all()
    if len(revisions) != 1:
        raise DamagedFileError(
            describe_database(source_connection.engine), f"{VERSION_TABLE} must have one row"
        )
    return str(revisions[0])


def _create_tables(target_connection: Connection, revision: str, source: Engine) -> None:
    """Migrate `target_connection` to `revision`; report an unknown one as an error of `source`."""
    try:
        migrate_store(target_connection, revision)
    except CommandError:
        with translate_errors(source):
            raise


def _flush_log(target: Engine) -> None:
    """Checkpoint a SQLite `target`. Closing it does that too, but hides a failure."""
    if target.name == "sqlite":
        with translate_errors(target), target.connect() as connection:
            connection.exec_driver_sql("pragma wal_checkpoint(passive)").all()


def _begin_snapshot(source_connection: Connection) -> None:
    """Make all reads on `source_connection` see one snapshot."""
    if source_connection.dialect.name == "postgresql":
        source_connection.execution_options(isolation_level="REPEATABLE READ")
    else:
        source_connection.exec_driver_sql("begin")


def _reflect_tables(connection: Connection, *extra_names: str) -> MetaData:
    """Reflect playrec's tables and `extra_names` from `connection`, but no other program's."""
    metadata = MetaData()
    if inspect(connection).has_table(VERSION_TABLE):
        names = {*tables.metadata.tables, *extra_names}
        metadata.reflect(connection, only=lambda name, _: name in names)
    return metadata


def _copy_rows(source_connection: Connection, target_connection: Connection) -> None:
    # The target has every table and column of the revision, so none is skipped unnoticed.
    for reflected in _reflect_tables(target_connection).sorted_tables:
        # The declared types, which unlike reflected ones mean the same in both databases.
        declared = tables.metadata.tables[reflected.name]
        query = select(*(declared.c[name] for name in reflected.c.keys()))  # noqa: SIM118
        result = source_connection.execute(query.execution_options(yield_per=_BATCH_SIZE))
        for rows in result.mappings().partitions():
            target_connection.execute(insert(declared), [_convert_to_utc(row) for row in rows])


def _convert_to_utc(row: RowMapping) -> dict[str, object]:
    """Return `row` with UTC timestamps: SQLite's are naive, PostgreSQL's in the session's zone."""
    timestamps = {name: value for name, value in row.items() if isinstance(value, datetime)}
    return {**row} | {
        name: timestamp.astimezone(UTC) if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)
        for name, timestamp in timestamps.items()
    }
