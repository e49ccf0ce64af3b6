"""Reads files into Arrow tables, in worker processes if the input is large."""

import multiprocessing
import os
import signal
import sys
import threading
import zlib
from array import array
from collections.abc import Generator, Hashable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from multiprocessing.context import SpawnContext, SpawnProcess
from operator import attrgetter
from statistics import median
from types import ModuleType
from uuid import UUID, uuid4

import pyarrow as pa
from msgspec import Struct

from playrec_db.errors import PlayrecError
from playrec_db.sources.files.detection import read_document
from playrec_db.sources.files.documents import Document
from playrec_db.sources.files.limits import MB
from playrec_db.sources.files.parsed_file import (
    FEATURES,
    BadFileError,
    ParsedFile,
    Rejection,
    Track,
)
from playrec_db.sources.files.preview import describe_first_row, describe_kind

_STRING, _STRING_LIST, _TIMESTAMP = pa.string(), pa.list_(pa.string()), pa.timestamp("us")
# Fixed schemas let the tables of many small files be concatenated without casts.
_NAME_SCHEMA = pa.schema(
    dict.fromkeys(("uri", "title", "artist", "artist_uri", "album", "album_uri", "credit"), _STRING)
    | {"duration_ms": pa.int64()}
)
_METADATA_SCHEMA = pa.schema(
    dict.fromkeys(("artists", "artist_uris", "genres", "artist_genres"), _STRING_LIST)
    | dict.fromkeys(("isrc", "mbid"), _STRING)
    | dict.fromkeys(("year", "popularity", "artist_popularity"), pa.int64())
    | dict.fromkeys(FEATURES, pa.float64())
    | {"explicit": pa.bool_()}
)
_PLAYLIST_SCHEMA = pa.schema(
    dict.fromkeys(("external_id", "owner", "name", "description"), _STRING)
    | dict.fromkeys(("modified_at", "last_added_at"), _TIMESTAMP)
    | dict.fromkeys(("num_followers", "num_edits", "num_albums", "num_artists"), pa.int64())
    | {"duration_ms": pa.int64(), "collaborative": pa.bool_()}
)
_REJECTION_SCHEMA = pa.schema(dict.fromkeys(Rejection.__struct_fields__, _STRING))
# Starting a worker takes about as long as reading this many bytes.
_MIN_PARALLEL_BYTES = 16 * MB
# Each worker caches up to 400 MB of tracks, and with more the staging process is the bottleneck.
_MAX_WORKERS = 4


@dataclass
class Batch:
    """The parsed contents of one file. `entries` index all the tracks sent by its reader."""

    reader_id: UUID
    # Its size and checksum, then a checksum of the mapping and encoding if it was read with any.
    fingerprint: str
    mapped_columns: set[str]
    unused_columns: list[str]
    encoding: str | None
    tracks: pa.Table
    # A row for each of `tracks`. None for an MPD slice, which has only names.
    metadata: pa.Table | None
    playlists: pa.Table
    entries: "array[int]"
    plays: pa.Table | None
    rejections: pa.Table
    # For the summary: the file's format and contents, and its first row as read.
    kind: str = ""
    first_row: str = ""


@dataclass
class _Reader:
    mapping: Mapping[str, str]
    reader_id: UUID = field(default_factory=uuid4)
    tracks_sent: int = 0
    track_indexes: dict[Hashable, int] = field(default_factory=dict)
    buffer: bytearray = field(default_factory=bytearray)

    def read(self, document: Document) -> Batch | BadFileError:
        parsed = ParsedFile(self.tracks_sent, self.track_indexes, self.buffer)
        try:
            read_document(document, parsed, self.mapping)
            if parsed.is_challenge:
                raise document.build_error(
                    "is a challenge set, whose playlists are truncated and must not be trained "
                    "on: answer it with `playrec challenge`"
                )
        except BadFileError as error:
            if parsed.is_slice:
                self.track_indexes.clear()  # It has indexed tracks that will never be sent.
            return error
        self.tracks_sent += len(parsed.tracks)
        return self._build_batch(document, parsed)

    def _build_batch(self, document: Document, parsed: ParsedFile) -> Batch:
        entries, playlists = array("i"), []
        for index, playlist in enumerate(parsed.playlists, 1):
            if playlist.entries:
                entries += playlist.entries
                playlists.append(playlist)
            else:
                parsed.add_rejection(f"playlist {index}", "has no tracks", playlist.name or "")
        lengths = pa.array([len(playlist.entries) for playlist in playlists], pa.int32())
        used_mapping = sorted(
            pair for pair in self.mapping.items() if pair[1] in parsed.mapped_columns
        )
        read_options = [*used_mapping, parsed.encoding] if parsed.encoding else used_mapping
        tracks, metadata = _build_table(parsed.tracks, _NAME_SCHEMA), None
        if not parsed.is_slice:
            may_be_joint = pa.array(map(_may_be_joint, parsed.tracks), pa.bool_())
            tracks = tracks.append_column("may_be_joint", may_be_joint)
            metadata = _build_table(parsed.tracks, _METADATA_SCHEMA).append_column(
                "may_be_joint", may_be_joint
            )
            metadata = metadata.append_column("by_name", tracks["uri"].is_null())
        return Batch(
            reader_id=self.reader_id,
            fingerprint=document.fingerprint
            + (f"-{zlib.crc32(repr(read_options).encode()):x}" if read_options else ""),
            mapped_columns={column for _, column in used_mapping},
            unused_columns=parsed.unused_columns,
            encoding=parsed.encoding,
            tracks=tracks,
            metadata=metadata,
            playlists=_build_table(playlists, _PLAYLIST_SCHEMA).append_column(
                "num_tracks", lengths
            ),
            entries=entries,
            plays=parsed.plays,
            rejections=_build_table(parsed.rejections, _REJECTION_SCHEMA),
            kind=describe_kind(parsed),
            first_row=describe_first_row(parsed),
        )


def _may_be_joint(track: Track) -> bool:
    """Return whether the artist of `track` may be a joint credit, as opposed to a split list."""
    return bool(track.credit) or len(track.artists) < 2


def _build_table(records: Sequence[Struct], schema: pa.Schema) -> pa.Table:
    if not records:
        return schema.empty_table()
    columns = [
        pa.array(list(map(attrgetter(column.name), records)), column.type) for column in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


class _Worker(SpawnProcess):
    def start(self) -> None:
        # A spawned process begins by running its parent's main script, which may be a user's.
        main_module, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = main_module


class _WorkerContext(SpawnContext):
    """Spawns workers, since a fork would inherit DuckDB's threads and the writer's lock."""

    Process = _Worker


def read_batches(
    documents: Sequence[Document], mapping: Mapping[str, str]
) -> Generator[Batch | BadFileError, None, None]:
    """Yield a batch or an error for each of `documents`, in order, read with `mapping`."""
    worker_count = min(len(documents), os.cpu_count() or 1, _MAX_WORKERS)
    sizes = sorted(document.stored_bytes for document in documents)
    # A file is never split, and returning a very large one from a worker doubles its memory.
    if worker_count < 2 or sum(sizes[:-1]) < _MIN_PARALLEL_BYTES:
        yield from map(_Reader(mapping).read, documents)
        return
    pool = ProcessPoolExecutor(worker_count, _WorkerContext(), _start_worker, (mapping,))
    try:
        # Submit unusually large files first, each with a separate reader, so that the other
        # workers are not idle at the end.
        large_file_bytes = 4 * median(sizes)
        large_file_futures = {
            index: pool.submit(_Reader(mapping).read, document)
            for index, document in enumerate(documents)
            if document.stored_bytes > large_file_bytes
        }
        other_results = pool.map(
            _read_in_worker,
            (document for document in documents if document.stored_bytes <= large_file_bytes),
        )
        for index in range(len(documents)):
            yield (
                large_file_futures.pop(index).result()
                if index in large_file_futures
                else next(other_results)
            )
    except BrokenProcessPool:
        raise PlayrecError(
            "A process that was reading files was killed, probably for lack of memory, and the "
            "catalog is unchanged: load fewer files at a time."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


_reader = _Reader({})


def _start_worker(mapping: Mapping[str, str]) -> None:
    _reader.mapping = mapping
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _read_in_worker(document: Document) -> Batch | BadFileError:
    return _reader.read(document)
