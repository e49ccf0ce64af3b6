"""Each server's settings, and the leases that make its weekly list post once."""

from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta

import msgspec
from sqlalchemy import Engine, delete, insert, select, update

from .database import build_upsert
from .tables import servers, weekly_posts


@dataclass(frozen=True, slots=True)
class ServerSettings:
    """The settings that a server's admins control."""

    # None leaves the operator's default.
    prefix: str | None = None
    # Empty means every channel.
    channel_ids: tuple[int, ...] = ()
    clean: bool = False
    blocked_artists: tuple[str, ...] = ()
    # The channel and the request text of the weekly list.
    weekly_channel_id: int | None = None
    weekly_text: str | None = None


@dataclass(frozen=True, slots=True)
class ServerRepository:
    """Reads and writes the `servers` table."""

    engine: Engine

    def load_settings(self) -> dict[int, ServerSettings]:
        """Return the settings of every configured server, by id."""
        with self.engine.connect() as connection:
            return {
                row.server_id: msgspec.convert(row, ServerSettings, from_attributes=True)
                for row in connection.execute(select(servers))
            }

    def save_settings(self, server_id: int, settings: ServerSettings) -> None:
        """Replace the settings of `server_id` with `settings`."""
        with self.engine.begin() as connection:
            connection.execute(delete(servers).filter_by(server_id=server_id))
            connection.execute(insert(servers).values(server_id=server_id, **asdict(settings)))


# A claim that is not marked as sent within this time can be taken over.
LEASE_DURATION = timedelta(minutes=15)


def get_week_start(timestamp: datetime) -> date:
    """Return the Monday of the week of `timestamp`."""
    return timestamp.date() - timedelta(days=timestamp.weekday())


@dataclass(frozen=True, slots=True)
class WeeklyPostRepository:
    """Reads and writes the `weekly_posts` table."""

    engine: Engine

    def claim_post(self, server_id: int, request_id: int, now: datetime) -> int | None:
        """Lease the post of `server_id` for the week of `now`, and return its request id.

        Return None if it is sent or leased. An id other than `request_id` belongs to an earlier
        attempt, which may have been delivered.
        """
        insert_claim = build_upsert(self.engine, weekly_posts).values(
            server_id=server_id,
            monday=get_week_start(now),
            request_id=request_id,
            claimed_at=now,
            is_sent=False,
        )
        upsert_claim = insert_claim.on_conflict_do_update(
            index_elements=list(weekly_posts.primary_key),
            set_={"claimed_at": now},
            where=~weekly_posts.c.is_sent & (weekly_posts.c.claimed_at < now - LEASE_DURATION),
        )
        with self.engine.begin() as connection:
            claimed_id: int | None = connection.scalar(
                upsert_claim.returning(weekly_posts.c.request_id)
            )
        return claimed_id

    def mark_sent(self, server_id: int, now: datetime) -> None:
        """Mark the post of `server_id` for the week of `now` as sent."""
        this_week = update(weekly_posts).filter_by(server_id=server_id, monday=get_week_start(now))
        with self.engine.begin() as connection:
            connection.execute(this_week.values(is_sent=True))
