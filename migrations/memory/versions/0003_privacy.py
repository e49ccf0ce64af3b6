"""Count a missing artist only once two members ask, and purge fetched and typed names."""

import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_LINK = re.compile(r"https?://|spotify:|\w\.\w+/", re.IGNORECASE)

_members = sa.table("members", sa.column("member_id"), sa.column("discovery", sa.JSON))
_requests = sa.table("requests", sa.column("request_id"), sa.column("request", sa.JSON))
_pages = sa.table(
    "pages", sa.column("page_id"), sa.column("request_id"), sa.column("tracks", sa.JSON)
)


def upgrade() -> None:
    op.create_table(
        "missing_artist_hashes",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("key_hash", sa.Text, primary_key=True),
        sa.Column("member_id", sa.BigInteger, primary_key=True, index=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    )
    # The rows count requests, not members, so any of them may be one member's text.
    op.execute(sa.delete(sa.table("missing_artists")))
    connection = op.get_bind()
    _purge_requests(connection)
    _purge_discoveries(connection)


def _purge_requests(connection: sa.Connection) -> None:
    """Clear the reasons and the guesses that may name a song from an account or a link."""
    # One request at a time, since each may hold the tracks of several attached files.
    for request_id in connection.scalars(sa.select(_requests.c.request_id)).all():
        is_this_request = _requests.c.request_id == request_id
        request = connection.scalars(sa.select(_requests.c.request).where(is_this_request)).one()
        uses_accounts = _may_use_accounts(request)
        if uses_accounts and request.get("alternatives"):
            purged = request | {"alternatives": []}
            connection.execute(sa.update(_requests).where(is_this_request).values(request=purged))
        if uses_accounts or _LINK.search(request["text"]):
            pages = sa.select(_pages).where(_pages.c.request_id == request_id)
            for page in connection.execute(pages).all():
                update = sa.update(_pages).where(_pages.c.page_id == page.page_id)
                connection.execute(update.values(tracks=_clear_reasons(page.tracks)))


def _may_use_accounts(request: dict[str, Any]) -> bool:
    """Test `request` alone: an account that has since been unlinked left no other record."""
    has_seeds = request["text"].strip() or request.get("files")
    is_personal = request["kind"] == "recommend" and request.get("method") != "popular"
    return bool(request.get("is_of_members") or (is_personal and not has_seeds))


def _purge_discoveries(connection: sa.Connection) -> None:
    for member_id, discovery in connection.execute(sa.select(_members)).all():
        if discovery:
            tracks = _clear_reasons(discovery["answer"]["tracks"])
            # With one matched seed, `understood` was that song's name.
            answer = discovery["answer"] | {"tracks": tracks, "understood": "your taste"}
            update = sa.update(_members).where(_members.c.member_id == member_id)
            connection.execute(update.values(discovery=discovery | {"answer": answer}))


def _clear_reasons(tracks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [track | {"reason": ""} for track in tracks]


def downgrade() -> None:
    op.drop_table("missing_artist_hashes")
