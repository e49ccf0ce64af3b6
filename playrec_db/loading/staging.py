"""Collects the batches of one load in temporary tables, and stores them as sources' records."""

import hashlib
import os
import re
from array import array
from collections import defaultdict
from functools import cache
from pathlib import Path, PurePath
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection
from numpy.typing import ArrayLike, NDArray

from playrec_db.loading.reading import Batch
from playrec_db.loading.sources import get_utc_now, hash_path
from playrec_db.sources import files
from playrec_db.storage.sql import fetch_lookup_array, insert_rows, read_sql, run_script

# One insert costs as much as thousands of rows, so small files are buffered.
_BUFFERED_ROWS = 200_000
# Spotify splits a history into numbered files, and ListenBrainz into YEAR/MONTH.jsonl.
_EXPORT_PART_PATTERN = re.compile(r"(?i)streaming_?history|endsong|\d{1,2}\.(jsonl|listens)")
_SOURCE_SCHEMA = pa.schema(
    dict.fromkeys(("name", "fingerprint", "reader_version"), pa.string())
    | dict.fromkeys(("source_id", "load_order"), pa.int32())
    | {"is_demo": pa.bool_(), "loaded_at": pa.timestamp("us"), "path_hashes": pa.list_(pa.int64())}
)


class Staging:
    """The files of one load. A file is new, known, or known but read differently this time."""

    def __init__(self, connection: DuckDBPyConnection, is_demo: bool) -> None:
        connection.execute(read_sql("queries/load/staging"))
        self._connection, self.is_demo = connection, is_demo
        self._known_sources = {
            _get_content_key(fingerprint): (source_id, name, (fingerprint, reader_version))
            for source_id, name, fingerprint, reader_version in connection.execute(
                read_sql("queries/load/sources/list_files")
            ).fetchall()
        }
        [(self._last_source_id, self._last_order)] = connection.execute(
            read_sql("queries/load/sources/last_numbers")
        ).fetchall()
        # The new load order of each source that this load names.
        self.load_orders: dict[int, int] = {}
        self.new_source_ids: list[int] = []
        # The name of each source whose file was read with another mapping, encoding or reader.
        self.reread: dict[int, str] = {}
        self.has_plays = False
        self._track_count = 0
        # For each reader, the track_no of every track that it has sent.
        self._track_nos: dict[UUID, array[int]] = defaultdict(lambda: array("i"))
        self._sources: list[dict[str, object]] = []
        self._playlists: list[pa.Table] = []
        self._rejections: list[pa.Table] = []
        # The track_no of every entry. An array takes a third of the memory of a table.
        self._entries = array("i")
        self._buffers: dict[str, list[pa.Table]] = defaultdict(list)
        self._buffered_rows = 0

    @property
    def has_playlists(self) -> bool:
        return bool(self._playlists)

    @property
    def staged_source_ids(self) -> list[int]:
        return [*self.new_source_ids, *self.reread]

    def add(self, path: str, batch: Batch) -> bool:
        """Stage `batch`, which was read from `path`, and return whether it has new records."""
        track_nos = np.arange(batch.tracks.num_rows, dtype=np.int32) + self._track_count
        self._track_count += len(track_nos)
        self._track_nos[batch.reader_id].frombytes(track_nos.tobytes())
        source_id = self._add_source(path, batch.fingerprint)
        # A later slice may refer to the tracks that a known one has sent.
        if source_id or batch.metadata is None:
            is_play = batch.plays is not None
            self._buffer_rows("staged_tracks", batch.tracks, track_no=track_nos, is_play=is_play)
        if source_id:
            self._add_records(source_id, path, batch, track_nos)
        if self._buffered_rows >= _BUFFERED_ROWS:
            self.flush()
        return bool(source_id)

    def flush(self) -> None:
        """Insert the buffered rows into the staging tables."""
        for table, parts in self._buffers.items():
            rows = pa.concat_tables(parts, promote_options="permissive")
            insert_rows(self._connection, table, rows.combine_chunks())
        self._buffers.clear()
        self._buffered_rows = 0

    def store_records(self) -> None:
        """Move the staged rows into the sources' records, replacing those of reread sources."""
        connection = self._connection
        run_script(connection, "queries/load/sources/delete_records", source_ids=list(self.reread))
        connection.register("staged_sources", pa.Table.from_pylist(self._sources, _SOURCE_SCHEMA))
        for step in ("sources/store", "store_mentions", "store_facts"):
            run_script(connection, f"queries/load/{step}")
        if self._rejections:
            insert_rows(connection, "rejected_rows", pa.concat_tables(self._rejections))
        if self._playlists:
            playlists = pa.concat_tables(self._playlists).combine_chunks()
            offsets = np.append(0, playlists["num_tracks"].to_numpy().cumsum())
            mention_ids = fetch_lookup_array(connection, "from staged_mentions")
            entries = pa.LargeListArray.from_arrays(offsets, mention_ids[np.asarray(self._entries)])
            self._entries = array("i")
            batches = playlists.append_column("mention_ids", entries).to_batches(2048)
            connection.register("staged_playlists", pa.Table.from_batches(batches))
            run_script(connection, "queries/load/store_playlists")
            connection.unregister("staged_playlists")

    def _add_source(self, path: str, fingerprint: str) -> int | None:
        """Return the id of the file's source, or None if the catalog has its records already."""
        content_key, read_signature = (
            _get_content_key(fingerprint),
            (fingerprint, _get_reader_version()),
        )
        name = os.fsencode(PurePath(path).name).decode(errors="replace")
        source_id, name, known_signature = self._known_sources.get(content_key, (None, name, None))
        if source_id in self.load_orders:
            return None
        if source_id is None:
            source_id = self._last_source_id = self._last_source_id + 1
            self._known_sources[content_key] = source_id, name, read_signature
            self.new_source_ids.append(source_id)
        self.load_orders[source_id] = self._last_order + len(self.load_orders) + 1
        if known_signature == read_signature:
            return None
        if known_signature:
            self.reread[source_id] = name
        self._sources.append(
            {
                "source_id": source_id,
                "name": name,
                "is_demo": self.is_demo,
                "loaded_at": get_utc_now(),
                "fingerprint": fingerprint,
                "reader_version": _get_reader_version(),
                "load_order": self.load_orders[source_id],
                "path_hashes": hash_path(os.path.abspath(path)),  # noqa: PTH100
            }
        )
        return int(source_id)

    def _add_records(
        self, source_id: int, path: str, batch: Batch, track_nos: NDArray[np.int32]
    ) -> None:
        if batch.rejections.num_rows:
            self._rejections.append(_append_columns(batch.rejections, source_id=source_id))
        if batch.metadata is not None:
            metadata = batch.metadata.drop_columns("may_be_joint")
            self._buffer_rows("staged_facts", metadata, source_id=source_id, track_no=track_nos)
        if batch.playlists.num_rows:
            positions = np.arange(batch.playlists.num_rows)
            self._playlists.append(
                _append_columns(batch.playlists, source_id=source_id, source_position=positions)
            )
            self._entries.frombytes(self._get_track_nos(batch.reader_id, batch.entries).tobytes())
        if batch.plays is not None:
            self.has_plays = True
            plays = batch.plays.select(["played_at", "is_end"])
            plays = plays.append_column(
                "listener", _qualify_listeners(batch.plays["listener"], path)
            )
            plays = plays.append_column("played_ms", batch.plays["ms_played"])
            track_nos = self._get_track_nos(batch.reader_id, batch.plays["track"].to_numpy())
            self._buffer_rows("staged_plays", plays, source_id=source_id, track_no=track_nos)

    def _get_track_nos(self, reader_id: UUID, indexes: ArrayLike) -> NDArray[np.int32]:
        """Return a copy: the array cannot grow while a view of it exists."""
        return np.asarray(self._track_nos[reader_id]).take(np.asarray(indexes))

    def _buffer_rows(self, table: str, rows: pa.Table, **columns: ArrayLike) -> None:
        if rows.num_rows:
            self._buffers[table].append(_append_columns(rows, **columns))
            self._buffered_rows += rows.num_rows


def _append_columns(rows: pa.Table, **columns: ArrayLike) -> pa.Table:
    for name, values in columns.items():
        rows = rows.append_column(name, pa.array(np.broadcast_to(values, rows.num_rows)))
    return rows


def _get_content_key(fingerprint: str) -> str:
    """Return the part of `fingerprint` that is the same however the file is read."""
    return "-".join(fingerprint.split("-")[:2])


@cache
def _get_reader_version() -> str:
    """Return a hash of the readers' code, so that a file is read again after they change."""
    paths = sorted(Path(files.__file__).parent.rglob("*.*"))
    code = b"".join(path.read_bytes() for path in paths if path.suffix in (".py", ".toml"))
    return hashlib.sha256(code).hexdigest()[:16]


def _qualify_listeners(names: pa.ChunkedArray, path: str) -> pa.ChunkedArray:
    """Prefix `names` with the directory of `path`. A null stands for its file, or its export."""
    file = Path(os.path.abspath(path))  # noqa: PTH100 (it must drop "..", but follow no link)
    is_part = _EXPORT_PART_PATTERN.match(file.name)
    directory = file.parent.parent if is_part and file.parent.name.isdigit() else file.parent
    names = names.cast(pa.string()).fill_null("" if is_part else ascii(file.name))
    return pc.binary_join_element_wise(ascii(str(directory)), names, "/")
