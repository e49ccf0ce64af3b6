"""The bot's persistent state, apart from the catalog: SQLite by default, or PostgreSQL."""

from datetime import datetime, timedelta

from sqlalchemy import URL, delete, select

from . import tables
from .database import (
    begin_schema_transaction,
    describe_database,
    get_revision,
    migrate_store,
    open_database,
)
from .erasure import Eraser
from .history import HISTORY_RETENTION, HistoryRepository
from .members import BlendRepository, FeedbackRepository, MemberRepository
from .servers import ServerRepository, WeeklyPostRepository
from .usage import USAGE_RETENTION_DAYS, UsageRepository


class Store:
    """A migrated database and its repositories. Every call is blocking and thread-safe."""

    def __init__(self, url: str | URL) -> None:
        self.engine = open_database(url)
        self.eraser = Eraser(self.engine)
        try:
            with begin_schema_transaction(self.engine) as connection:
                old_revision = get_revision(connection)
                migrate_store(connection)
                was_upgraded = old_revision not in (None, get_revision(connection))
            if was_upgraded:
                self.eraser.erase_deleted_rows()
        finally:
            self.engine.dispose()
        self.members = MemberRepository(self.engine)
        self.feedback = FeedbackRepository(self.engine)
        self.history = HistoryRepository(self.engine)
        self.blends = BlendRepository(self.engine)
        self.servers = ServerRepository(self.engine)
        self.weekly_posts = WeeklyPostRepository(self.engine)
        self.usage = UsageRepository(self.engine)

    def __str__(self) -> str:
        return describe_database(self.engine)

    def delete_member(self, member_id: int) -> bool:
        """Delete `member_id` from every table; return whether the files are free of the rows."""
        blend_ids = select(tables.joins.c.request_id).filter_by(member_id=member_id)
        follow_up_ids = select(tables.contributors.c.request_id).filter_by(member_id=member_id)
        with self.engine.begin() as connection:
            # Delete this row first: that waits for a write in progress, and fails later ones.
            connection.execute(delete(tables.members).filter_by(member_id=member_id))
            # A blend's reasons name its members' songs, whichever member owns the page.
            is_blend_page = tables.pages.c.request_id.in_(blend_ids)
            connection.execute(delete(tables.pages).where(is_blend_page))
            # Lock the member's requests, so that a follow-up in progress is stored first or never.
            own_ids = select(tables.requests.c.request_id).filter_by(member_id=member_id)
            connection.execute(own_ids.with_for_update())
            is_follow_up = tables.requests.c.request_id.in_(follow_up_ids)
            connection.execute(delete(tables.requests).where(is_follow_up))
            for table in tables.metadata.sorted_tables:
                if "member_id" in table.c:
                    connection.execute(delete(table).filter_by(member_id=member_id))
        return self.eraser.erase_deleted_rows()

    def delete_expired_rows(self, now: datetime) -> None:
        """Delete the rows whose retention period has passed at `now`."""
        first_day = now.date() - timedelta(days=USAGE_RETENTION_DAYS)
        with self.engine.begin() as connection:
            for timestamp_column in (
                tables.requests.c.created_at,
                tables.joins.c.created_at,
                tables.missing_artist_hashes.c.created_at,
                tables.weekly_posts.c.claimed_at,
            ):
                connection.execute(
                    delete(timestamp_column.table).where(timestamp_column < now - HISTORY_RETENTION)
                )
            for table in (tables.usage, tables.missing_artists):
                connection.execute(delete(table).where(table.c.day < first_day))

    def close(self) -> None:
        """Close the pooled connections."""
        self.engine.dispose()
