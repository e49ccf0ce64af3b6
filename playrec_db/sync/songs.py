"""Stores a server's songs in the table library_songs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa

from playrec_db.errors import PlayrecError
from playrec_db.sources.services.music_server import ServerSong
from playrec_db.storage.catalog import CatalogFile
from playrec_db.storage.sql import read_sql, run_script
from playrec_db.storage.writer import write_catalog

# A server that is rescanning, or has lost a mount, lists only part of its library.
MAX_REMOVED_FRACTION = 0.5

_TYPES = {
    **dict.fromkeys(ServerSong._fields, pa.string()),
    **dict.fromkeys(("artists", "genres"), pa.list_(pa.string())),
    **dict.fromkeys(("year", "duration_ms", "play_count"), pa.float64()),
    "is_starred": pa.bool_(),
    "last_played_at": pa.timestamp("us"),
}


class Changes(NamedTuple):
    """The numbers of songs that differ between a server and the catalog."""

    added: int
    changed: int
    removed: int


def store_songs(db: Path, songs: Sequence[ServerSong], force: bool = False) -> Changes:
    """Make `songs` the library of the catalog `db`, atomically, unless it is already.

    Without `force`, refuse to remove more than MAX_REMOVED_FRACTION of the stored songs.
    """
    rows = pa.table(list(zip(*songs, strict=True)), schema=pa.schema(_TYPES))
    with CatalogFile(db) as catalog:
        if not any(changes := _stage_songs(catalog.cursor(), rows, force)):
            return changes
    with write_catalog(db) as connection:
        changes = _stage_songs(connection, rows, force)
        run_script(connection, "queries/sync/store")
    return changes


def _stage_songs(connection: duckdb.DuckDBPyConnection, rows: pa.Table, force: bool) -> Changes:
    connection.register("fetched_songs", rows)
    run_script(connection, "queries/sync/stage")
    [(*counts, previous_count)] = connection.execute(
        read_sql("queries/sync/count_changes")
    ).fetchall()
    changes = Changes(*counts)
    if changes.removed > previous_count * MAX_REMOVED_FRACTION and not force:
        raise PlayrecError(
            f"The server no longer lists {changes.removed:,} of the {previous_count:,} synced "
            "songs, so nothing was changed: let its scan finish, or pass --force."
        )
    return changes
