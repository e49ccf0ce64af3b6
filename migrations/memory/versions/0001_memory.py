"""Create the tables of feedback, server settings, requests and pages."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "opinions",
        sa.Column("member_id", sa.BigInteger, primary_key=True),
        sa.Column("verdict", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "servers",
        sa.Column("server_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("prefix", sa.Text),
        sa.Column("channel_ids", sa.JSON, nullable=False),
        sa.Column("clean", sa.Boolean, nullable=False),
        sa.Column("blocked_artists", sa.JSON, nullable=False),
    )
    op.create_table(
        "requests",
        sa.Column("request_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("member_id", sa.BigInteger, nullable=False, index=True),
        sa.Column("request", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, index=True),
    )
    op.create_table(
        "pages",
        sa.Column("page_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column(
            "request_id",
            sa.BigInteger,
            sa.ForeignKey("requests.request_id", ondelete="cascade"),
            nullable=False,
            index=True,
        ),
        sa.Column("member_id", sa.BigInteger, nullable=False, index=True),
        sa.Column("tracks", sa.JSON, nullable=False),
    )


def downgrade() -> None:
    for table in ("pages", "requests", "servers", "opinions"):
        op.drop_table(table)
