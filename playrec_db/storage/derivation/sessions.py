"""Derives listening sessions from the stored plays."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from duckdb import DuckDBPyConnection

from playrec_db.storage.scratch import scratch_space
from playrec_db.storage.sql import read_sql, run_script


@dataclass(frozen=True)
class SessionLimits:
    """The limits of a session. docs/listening.md gives the reason for each."""

    pause_minutes: int = 30
    # The maximum number of sessions in which one listener may contribute a song.
    max_repeats: int = 3
    max_songs_per_artist: int = 5
    min_songs: int = 3
    max_songs: int = 150


SESSION_LIMITS = SessionLimits()


@dataclass(frozen=True)
class PlayCounts:
    """Counts of the plays in some sources, and of the sessions and entries derived from them."""

    plays: int = 0
    loaded_before: int = 0
    sessions: int = 0
    entries: int = 0


def derive_sessions(
    connection: DuckDBPyConnection, source_ids: Sequence[int], rebuild: bool = False
) -> PlayCounts:
    """Rewrite the sessions of each listener with plays in `source_ids`, and count those plays.

    With `rebuild`, rewrite every listener's sessions, as is needed after plays were deleted.
    """
    with scratch_space(connection):
        changed_ids = None if rebuild else list(source_ids)
        run_script(connection, "queries/derive/sessions/streams", source_ids=changed_ids)
        while _fetch_row(connection, "queries/derive/sessions/has_pending_streams")[0]:
            run_script(connection, "queries/derive/sessions/link_streams")
        for step in ("plays", "entries", "write", "activate"):
            run_script(connection, f"queries/derive/sessions/{step}", **asdict(SESSION_LIMITS))
        return PlayCounts(
            *_fetch_row(connection, "queries/derive/sessions/count", source_ids=list(source_ids))
        )


def _fetch_row(connection: DuckDBPyConnection, query: str, **values: object) -> tuple[int, ...]:
    [row] = connection.execute(read_sql(query), values).fetchall()
    return row
