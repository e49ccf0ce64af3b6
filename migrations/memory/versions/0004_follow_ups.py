"""Record whose requests a follow-up derives from, so that it is deleted with their data."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "contributors",
        sa.Column(
            "request_id",
            sa.BigInteger,
            sa.ForeignKey("requests.request_id", ondelete="cascade"),
            primary_key=True,
        ),
        sa.Column("member_id", sa.BigInteger, primary_key=True, index=True),
    )


def downgrade() -> None:
    op.drop_table("contributors")
