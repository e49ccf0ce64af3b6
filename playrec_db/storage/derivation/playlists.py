"""Derives `playlists` and `playlist_tracks` from the sources' playlists and sessions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from playrec_db.storage.derivation.versions import Version, resolve_versions
from playrec_db.storage.sql import fetch_lookup_array, insert_rows, read_sql, run_script

_PLAYLIST_BATCH_SIZE = 100_000
_VERSION_BATCH_SIZE = 1000
_DECISION_SCHEMA = pa.schema(
    dict.fromkeys(("version_key", "first_key"), pa.int64())
    | dict.fromkeys(("is_current", "is_stale"), pa.bool_())
    | {"name": pa.string()}
)


@dataclass(frozen=True)
class VersionCounts:
    """Counts by source_id of the playlists that just replaced a version, and of the stale ones."""

    replacing: Counter[int]
    stale: Counter[int]


def derive_playlists(connection: DuckDBPyConnection) -> VersionCounts:
    """Write each playlist's current version to `connection`, after the track steps have run."""
    track_ids = _get_track_ids(connection)
    groups = groupby(_read_candidates(connection, track_ids), attrgetter("group_key"))
    decisions = [vars(decision) for _, group in groups for decision in resolve_versions(group)]
    connection.register("version_decisions", pa.Table.from_pylist(decisions, _DECISION_SCHEMA))
    for step in ("assign_ids", "write"):
        run_script(connection, f"queries/derive/playlists/{step}")
    _insert_entries(connection, track_ids)
    changes = connection.execute(read_sql("queries/derive/playlists/list_changes")).fetchall()
    return VersionCounts(
        replacing=Counter(source_id for source_id, is_stale in changes if not is_stale),
        stale=Counter(source_id for source_id, is_stale in changes if is_stale),
    )


def _get_track_ids(connection: DuckDBPyConnection) -> NDArray[np.int32]:
    """Return each mention's track_id, indexed by mention_id."""
    return fetch_lookup_array(connection, "select mention_id, track_id from mention_track_ids")


def _read_candidates(
    connection: DuckDBPyConnection, track_ids: NDArray[np.int32]
) -> Iterator[Version]:
    rows = connection.sql(read_sql("queries/derive/playlists/candidates"))
    for batch in rows.to_arrow_reader(_VERSION_BATCH_SIZE):
        for row in batch.to_pylist():
            yield Version(track_ids=track_ids[row.pop("mention_ids")].tolist(), **row)


def _insert_entries(connection: DuckDBPyConnection, track_ids: NDArray[np.int32]) -> None:
    query = read_sql("queries/derive/playlists/entries")
    for batch in connection.sql(query).to_arrow_table(_PLAYLIST_BATCH_SIZE).to_batches():
        lengths = batch["mention_ids"].value_lengths().to_numpy()
        positions = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        entries = {
            "playlist_id": np.repeat(batch["playlist_id"].to_numpy(), lengths),
            "position": positions.astype(np.int32),
            "track_id": track_ids[batch["mention_ids"].flatten().to_numpy()],
        }
        insert_rows(connection, "playlist_tracks", pa.table(entries))
