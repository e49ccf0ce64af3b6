"""Reports a catalog's contents, and the gaps in its coverage."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from playrec_db.storage.macros import is_servable
from playrec_db.storage.session import open_session
from playrec_db.storage.sql import read_sql

DAY_PREFIX = "listenbrainz-"
_DAY_NAME_PATTERN = re.compile(r"listenbrainz-\d{4}-\d\d-\d\d")

# Heuristic thresholds. Lists are poor from a few hundred playlists, and fair from ten thousand.
_MIN_PLAYLISTS = 5000
_MIN_RECENT_PLAYLISTS = 1000
_MIN_RECENT_SHARE = 0.1
_MIN_TITLES = 1000
_MIN_TRACKS_WITH_METADATA = 500
_MAX_RECENT_AGE = timedelta(days=730)
_MAX_LISTENS_AGE = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class CatalogStats:
    """The sources and state of a catalog. The defaults describe an empty one."""

    source_names: frozenset[str] = frozenset()
    has_real_music: bool = False
    has_language: bool = False
    # Trained since the last load.
    is_trained: bool = False

    @property
    def days(self) -> list[date]:
        """The dates of the loaded ListenBrainz dumps, oldest first."""
        names = (name for name in self.source_names if _DAY_NAME_PATTERN.fullmatch(name))
        return sorted(date.fromisoformat(name.removeprefix(DAY_PREFIX)) for name in names)


def get_catalog_stats(db: Path) -> CatalogStats:
    """Return the statistics of the catalog `db`, which need not exist."""
    if not db.exists():
        return CatalogStats()
    with open_session(db) as session:
        [(names, has_real_music, has_language, is_trained)] = session.connection.execute(
            read_sql("queries/open_data/catalog_state")
        ).fetchall()
        is_trained = is_trained and is_servable(session.connection)
    return CatalogStats(frozenset(names or ()), has_real_music, has_language, is_trained)


def shortcomings(db: Path | str) -> list[str]:
    """Return a message for each gap in the coverage of `db`, with the command that fills it."""
    db, today = Path(db), datetime.now(UTC).date()
    with open_session(db) as session:
        [
            (
                is_demo,
                playlist_count,
                recent_count,
                titled_count,
                track_count,
                with_features,
                with_genres,
                with_mbids,
            )
        ] = session.connection.execute(
            read_sql("queries/open_data/coverage"), {"recent_since": today - _MAX_RECENT_AGE}
        ).fetchall()
    if is_demo:
        return ["This is the demo, with simulated playlists: `playrec setup` fetches real music."]
    messages = []
    if playlist_count < _MIN_PLAYLISTS:
        messages.append(
            f"The catalog is too small for good lists: they need some {_MIN_PLAYLISTS:,} "
            f"playlists or sessions, and it has {playlist_count:,}. `playrec setup` adds enough."
        )
    if recent_count < min(_MIN_RECENT_PLAYLISTS, playlist_count * _MIN_RECENT_SHARE):
        messages.append(
            f"The catalog is too old for today's music: of its {playlist_count:,} playlists and "
            f"sessions, {recent_count:,} are known to be from the last two years. "
            "`playrec download listenbrainz` adds this week's listening."
        )
    elif (days := get_catalog_stats(db).days) and days[-1] < today - _MAX_LISTENS_AGE:
        messages.append(
            f"The newest listening is from {days[-1]}, too old for new releases. "
            "`playrec update` adds this week's."
        )
    if titled_count < _MIN_TITLES < playlist_count - titled_count:
        messages.append(
            f"Requests such as 'road trip' are learned from playlists' titles, and the catalog has "
            f"{titled_count:,}. `playrec download nowplaying` adds many."
        )
    if with_genres < _MIN_TRACKS_WITH_METADATA < with_mbids:
        messages.append("Few songs have a genre, which 'kpop' needs. `playrec enrich` adds them.")
    if with_features < min(_MIN_TRACKS_WITH_METADATA, track_count / 2):
        messages.append(
            f"Moods need audio features, and {with_features:,} tracks have them. "
            "`playrec download tidytuesday` and `playrec enrich` add more."
        )
    return messages
