"""A catalog file, opened for reading."""

from pathlib import Path
from typing import TYPE_CHECKING, Self

import duckdb

from playrec_db.errors import PlayrecError, StorageError
from playrec_db.storage.attach import attach
from playrec_db.storage.cache import BlockCache
from playrec_db.storage.damage import report_damage
from playrec_db.storage.macros import is_servable, refresh_macros
from playrec_db.storage.queries import Queries
from playrec_db.storage.version import COMPATIBLE_REVISIONS, build_outdated_error, check_version

if TYPE_CHECKING:
    from playrec_db.storage.index import Index


class CatalogFile(Queries):
    """Reads the file as it was when opened, even after a writer has replaced it."""

    def __init__(self, path: Path, serving: bool = False) -> None:
        self.path = path
        self._file_identity = _get_file_identity(path)
        if self._file_identity is None:
            raise StorageError(
                f"There is no catalog at {path}: make one with `playrec load FILE...`, "
                "or try `playrec demo`."
            )
        # duckdb.connect(path) would share the old file's data with any connection still open.
        connection = duckdb.connect(config={"autoinstall_known_extensions": False})
        try:
            attach(connection, path, "playrec")
            connection.execute("use playrec")
            with report_damage(path):
                self._revision = check_version(connection, path)
                self._is_servable = is_servable(connection)
                if self._is_servable:
                    refresh_macros(connection)
        except PlayrecError:
            connection.close()
            raise
        if serving:
            # A request is too small to parallelize, so all threads are external: each request runs
            # on its caller's. With fewer than three, every `group by` zeroes a 2 MB hash table.
            connection.execute("set threads = 3; set external_threads = 3")
        super().__init__(connection, BlockCache(connection) if serving else None, path)

    def open_index(self) -> "Index":
        """Return the trained tables, or raise StorageError if the catalog needs training."""
        from playrec_db.storage.index import Index

        if self._is_servable:
            return Index(self._connection, self._cache, self.path)
        is_trained = bool(self.fetch_rows("queries/serve/models"))
        self.close()
        if self._revision not in COMPATIBLE_REVISIONS:
            raise build_outdated_error(self.path)
        if is_trained:
            raise StorageError(
                "Another version of playrec trained this catalog: run `playrec train`."
            )
        raise StorageError("The catalog is not trained yet: run `playrec train`.")

    @property
    def is_replaced(self) -> bool:
        return _get_file_identity(self.path) not in (self._file_identity, None)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _get_file_identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_mtime_ns
