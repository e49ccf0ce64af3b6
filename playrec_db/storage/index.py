"""The trained tables of one catalog file, and the objects that are cached from them."""

import io
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from playrec_db.errors import StorageError
from playrec_db.storage.cache import BlockCache
from playrec_db.storage.queries import Queries
from playrec_db.storage.sql import read_sql

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Loaded = TypeVar("Loaded")
IntArray = NDArray[np.integer[Any]]
FloatArray = NDArray[np.floating[Any]]


class Index(Queries):
    """Identifies tracks, songs, artists and words by dense numbers, which training reassigns."""

    def __init__(
        self,
        connection: DuckDBPyConnection,
        cache: BlockCache | None = None,
        path: Path | None = None,
    ) -> None:
        super().__init__(connection, cache, path)
        self._model_settings = dict(self.fetch_rows("queries/serve/models"))
        self._cache_entries: dict[object, Any] = {}
        self._load_lock = threading.RLock()

    def has_model(self, model: str) -> bool:
        return model in self._model_settings

    def require_model(self, model: str) -> None:
        """Raise unless the last training stored `model`."""
        if not self.has_model(model):
            raise StorageError(
                f"The last training left out {model}: run `playrec train`, without --quick."
            )

    def get_or_load(self, key: object, load: Callable[["Index"], Loaded]) -> Loaded:
        """Return the value cached under `key`; on a miss, call `load` under a lock.

        The value must not be mutated. `load` receives a weak proxy of this index, and may keep it:
        a replaced catalog is then still freed as soon as its last request ends.
        """
        if key not in self._cache_entries:
            with self._load_lock:
                if key not in self._cache_entries:
                    self._cache_entries[key] = load(weakref.proxy(self))
        loaded: Loaded = self._cache_entries[key]
        return loaded

    def close_when_unused(self) -> None:
        weakref.finalize(self, _release, self._cache_entries, self._connection)

    def array(self, name: str) -> NDArray[Any]:
        """Return the read-only array that training stored as `name`, such as `track_ids`."""
        return self.get_or_load(("array", name), lambda _: self._read_array(name))

    def matrix(self) -> "csr_array":
        """Return the binary interaction matrix: a row per playlist, and a column per track_no."""
        from scipy.sparse import csr_array

        rows, columns = self.fetch_columns("queries/serve/playlists")
        shape = (rows.max() + 1, len(self.array("track_ids")))
        return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)

    def _read_array(self, name: str) -> NDArray[Any]:
        [(npy,)] = self.fetch_rows("queries/serve/array", name=name)
        array: NDArray[Any] = np.load(io.BytesIO(npy))
        array.flags.writeable = False
        return array


def _release(loaded: dict[object, Any], connection: DuckDBPyConnection) -> None:
    """Clear `loaded` first, since closing `connection` returns all freed memory to the system."""
    loaded.clear()
    connection.close()


def store_arrays(connection: DuckDBPyConnection, **arrays: NDArray[Any]) -> None:
    """Store each of `arrays` under its keyword, in one transaction: a commit rewrites the table."""
    connection.begin()
    for name, array in arrays.items():
        npy = io.BytesIO()
        np.save(npy, np.ascontiguousarray(array))
        connection.execute(
            read_sql("queries/training/store_array"), {"name": name, "npy": npy.getvalue()}
        )
    connection.commit()
