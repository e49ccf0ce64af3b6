"""Runs the derivation's steps. Each reads all the sources' records, and writes only differences."""

from collections.abc import Callable
from enum import Enum, auto

from duckdb import DuckDBPyConnection

from playrec_db.storage.derivation.playlists import VersionCounts, derive_playlists
from playrec_db.storage.scratch import scratch_space
from playrec_db.storage.sql import run_script

_TRACK_STEPS = (
    "hash_mentions",
    "split_credits",
    "joint_credits",
    "lead_artists",
    "group_artists",
    "group_tracks",
    "trust_identifiers",
    "merge_tracks",
    "track_entities",
    "guests",
    "credit_artists",
    "write_albums",
    "merge_facts",
    "assign_track_ids",
    "write_tracks",
    "write_features",
    "write_credits",
    "write_identifiers",
    "retire_ids",
)


class Change(Enum):
    """The change to the sources' records since the last derivation."""

    APPENDED = auto()
    # Records were deleted or reordered. Ids that lose their last source stay, as retired rows.
    REWRITTEN = auto()
    # The user removed sources. Rows that no other source references are deleted.
    REMOVED = auto()


def derive_catalog(
    connection: DuckDBPyConnection,
    change: Change,
    on_step: Callable[[int, int], object] = lambda step_index, step_count: None,
) -> VersionCounts:
    """Update the public tables from the sources' records, after `change`.

    Sessions must be up to date. `on_step` gets the index of each step and the number of steps.
    """
    reranking = [] if change is Change.APPENDED else ["rank_mentions"]
    steps = ["last_ids", "identity", *reranking, *_TRACK_STEPS]
    with scratch_space(connection):
        for step_index, step in enumerate(steps):
            on_step(step_index, len(steps) + 1)
            run_script(
                connection, f"queries/derive/{step}", deletes_orphans=change is Change.REMOVED
            )
        on_step(len(steps), len(steps) + 1)
        version_counts = derive_playlists(connection)
        run_script(connection, "queries/derive/playlists/albums_as_playlists")
        run_script(connection, "queries/derive/last_ids")
    return version_counts
