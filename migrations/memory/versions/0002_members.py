"""Add members' settings, shown songs, blends, weekly posts and statistics."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("opinions", sa.Column("artist", sa.Text, nullable=False, server_default=""))
    op.add_column("servers", sa.Column("weekly_channel_id", sa.BigInteger))
    op.add_column("servers", sa.Column("weekly_text", sa.Text))
    op.create_table(
        "members",
        sa.Column("member_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("link_service", sa.Text),
        sa.Column("account_service", sa.Text),
        sa.Column("account_name", sa.Text),
        sa.Column("discovery", sa.JSON),
    )
    shown = op.create_table(
        "shown",
        sa.Column("member_id", sa.BigInteger, primary_key=True),
        sa.Column("artist", sa.Text, primary_key=True),
        sa.Column("title", sa.Text, primary_key=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "joins",
        sa.Column("request_id", sa.BigInteger, primary_key=True),
        sa.Column("member_id", sa.BigInteger, primary_key=True, index=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "weekly_posts",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("monday", sa.Date, primary_key=True),
        sa.Column("request_id", sa.BigInteger, nullable=False),
        sa.Column("claimed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("is_sent", sa.Boolean, nullable=False),
    )
    op.create_table(
        "usage",
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("outcome", sa.Text, primary_key=True),
        sa.Column("milliseconds", sa.Integer, primary_key=True),
        sa.Column("requests", sa.Integer, nullable=False),
        sa.Column("lists", sa.Integer, nullable=False),
        sa.Column("likes", sa.Integer, nullable=False),
    )
    op.create_table(
        "missing_artists",
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("requests", sa.Integer, nullable=False),
    )
    _fill_shown(shown)
    _key_opinions_by_name()


def _fill_shown(shown: sa.Table) -> None:
    stored = sa.table("pages", sa.column("member_id"), sa.column("tracks", sa.JSON))
    songs = {
        (member_id, track["artist"], track["title"])
        for member_id, tracks in op.get_bind().execute(sa.select(stored))
        for track in tracks
    }
    now = datetime.now(UTC)
    op.bulk_insert(shown, [dict(zip(shown.c.keys(), (*song, now), strict=True)) for song in songs])


def _key_opinions_by_name() -> None:
    """Re-key feedback by name, since the catalog's song keys change with its matching rules."""
    connection = op.get_bind()
    opinions = sa.Table("opinions", sa.MetaData(), autoload_with=connection)
    rows = {}
    for row in connection.execute(sa.select(opinions).order_by(opinions.c.created_at)).mappings():
        key = row["name"].casefold()
        artist = row["name"] if row["verdict"] == "block" else row["name"].partition(" - ")[0]
        rows[row["member_id"], key] = {**row, "key": key, "artist": artist}
    connection.execute(sa.delete(opinions))
    op.bulk_insert(opinions, list(rows.values()))


def downgrade() -> None:
    for table in ("missing_artists", "usage", "weekly_posts", "joins", "shown", "members"):
        op.drop_table(table)
    for column in ("weekly_text", "weekly_channel_id"):
        op.drop_column("servers", column)
    op.drop_column("opinions", "artist")
