"""Many lists in one Parquet or CSV file, a row for each track."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, fields
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as parquet

from playrec_db.errors import PlayrecError
from playrec_db.export import playlists as export
from playrec_db.types import Answer, Playlist, SeedCounts

_SCHEMA = pa.schema(
    {"playlist": pa.int32(), "playlist_title": pa.string()}
    | dict.fromkeys(export.COLUMNS, pa.string())
    | {"rank": pa.int32(), "score": pa.float64()}
    | {f"seeds_{count.name}": pa.int32() for count in fields(SeedCounts)}
)
_CHUNK_ROW_COUNT = 100_000


def write_lists(path: Path, playlists: Iterable[Playlist], answers: Iterable[Answer]) -> None:
    """Write `answers` to `path`, as Parquet or CSV by its suffix. `playlists` count from 1."""
    rows: Iterator[tuple[object, ...]] = (
        (number, playlist.title, *row, *astuple(answer.seeds))
        for number, (playlist, answer) in enumerate(zip(playlists, answers, strict=True), 1)
        for row in export.build_rows(answer.tracks)
    )
    chunks = iter(lambda: list(islice(rows, _CHUNK_ROW_COUNT)), [])
    if path.suffix.lower() == ".parquet":
        with parquet.ParquetWriter(path, _SCHEMA) as writer:
            for chunk in chunks:
                writer.write_table(pa.table(list(zip(*chunk, strict=True)), schema=_SCHEMA))
    elif path.suffix.lower() == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            file.write(export.format_csv_rows([_SCHEMA.names]))
            file.writelines(map(export.format_csv_rows, chunks))
    else:
        raise PlayrecError(
            f"The output must be Parquet or CSV, got {path.name}: use {path.stem}.parquet or .csv."
        )
