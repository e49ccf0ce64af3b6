"""Each member's settings, feedback and blends."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Engine, bindparam, delete, func, insert, select, update

from playrec_db.errors import PlayrecError

from .database import build_upsert
from .tables import joins, members, opinions

# Prebuilt, since every request runs it.
_SELECT_MEMBER = select(members).where(members.c.member_id == bindparam("member_id"))


class MemberDeletedError(PlayrecError):
    """The member was deleted by `forget` after this request began."""


@dataclass(frozen=True, slots=True)
class Member:
    """A snapshot of a member's row, taken when a request begins."""

    member_id: int
    created_at: datetime
    link_service: str | None = None
    account_service: str | None = None
    account_name: str | None = None
    discovery: dict[str, Any] | None = None

    @property
    def account(self) -> tuple[str, str] | None:
        """The service and the user name of the linked account, if there is one."""
        if self.account_service and self.account_name:
            return self.account_service, self.account_name
        return None


@contextmanager
def begin_member_transaction(member: Member, engine: Engine) -> Iterator[Connection]:
    """Yield a transaction on `engine` that locks the row of `member`, or raise if it is gone.

    `Store.delete_member` deletes that row first. So in any process, a slow request's write either
    precedes the deletion or fails.
    """
    lock_row = update(members).filter_by(member_id=member.member_id, created_at=member.created_at)
    with engine.begin() as connection:
        if not connection.execute(lock_row.values(created_at=member.created_at)).rowcount:
            raise MemberDeletedError(
                "You have asked me to forget you since, so I kept none of that."
            )
        yield connection


@dataclass(frozen=True, slots=True)
class MemberRepository:
    """Reads and writes the `members` table."""

    engine: Engine

    def find_member(self, member_id: int) -> Member | None:
        """Return the member with `member_id`, or None."""
        with self.engine.connect() as connection:
            row = connection.execute(_SELECT_MEMBER, {"member_id": member_id}).one_or_none()
        return Member(**row._mapping) if row else None

    def ensure_member(self, member_id: int) -> Member:
        """Return the member `member_id`, inserted if new. Call it before a request's slow part."""
        if member := self.find_member(member_id):
            return member
        statement = build_upsert(self.engine, members).values(
            member_id=member_id, created_at=datetime.now(UTC)
        )
        with self.engine.begin() as connection:
            connection.execute(statement.on_conflict_do_nothing())
            return Member(
                **connection.execute(_SELECT_MEMBER, {"member_id": member_id}).one()._mapping
            )

    def update_member(self, member: Member, **changes: object) -> None:
        """Set the columns in `changes` on the row of `member`."""
        with begin_member_transaction(member, self.engine) as connection:
            connection.execute(update(members).filter_by(member_id=member.member_id), changes)


MAX_FEEDBACK_COUNT = 1_000


class FeedbackType(StrEnum):
    """The kinds of feedback. The values are stored, and appear in components' custom ids."""

    LIKE = "like"
    DISLIKE = "dislike"
    BLOCK = "block"


@dataclass(frozen=True, slots=True)
class Feedback:
    """A like or dislike of a song, or a block of an artist."""

    feedback_type: FeedbackType
    key: str
    name: str
    artist: str = ""


# Prebuilt, since every request runs it.
_SELECT_FEEDBACK = (
    select(opinions.c.verdict, opinions.c.key, opinions.c.name, opinions.c.artist)
    .where(opinions.c.member_id == bindparam("member_id"))
    .order_by(opinions.c.created_at.desc(), opinions.c.key)
)


@dataclass(frozen=True, slots=True)
class FeedbackRepository:
    """Reads and writes the `opinions` table, whose column `verdict` is the feedback type."""

    engine: Engine

    def list_feedback(self, member_id: int) -> list[Feedback]:
        """Return the feedback of `member_id`, newest first."""
        with self.engine.connect() as connection:
            rows = connection.execute(_SELECT_FEEDBACK, {"member_id": member_id})
            return [Feedback(FeedbackType(type_name), *rest) for type_name, *rest in rows]

    def add_feedback(self, member: Member, items: Sequence[Feedback]) -> None:
        """Store `items` for `member`, replacing earlier feedback with the same keys."""
        is_member = opinions.c.member_id == member.member_id
        items_by_key = {feedback.key: feedback for feedback in items}
        shared_columns = {"member_id": member.member_id, "created_at": datetime.now(UTC)}
        with begin_member_transaction(member, self.engine) as connection:
            connection.execute(delete(opinions).where(is_member, opinions.c.key.in_(items_by_key)))
            stored_count = connection.execute(select(func.count()).where(is_member)).scalar_one()
            if stored_count + len(items_by_key) > MAX_FEEDBACK_COUNT:
                raise PlayrecError(
                    f"I keep up to {MAX_FEEDBACK_COUNT:,} likes, dislikes and blocks a member; "
                    "make room with undo or forget."
                )
            rows = [
                shared_columns
                | {
                    "verdict": item.feedback_type,
                    "key": item.key,
                    "name": item.name,
                    "artist": item.artist,
                }
                for item in items_by_key.values()
            ]
            connection.execute(insert(opinions), rows)

    def remove_latest(self, member_id: int) -> list[Feedback]:
        """Delete and return the items of the last `add_feedback` for `member_id`."""
        is_member = opinions.c.member_id == member_id
        is_latest = (
            opinions.c.created_at
            == select(func.max(opinions.c.created_at)).where(is_member).scalar_subquery()
        )
        with self.engine.begin() as connection:
            rows = connection.execute(
                _SELECT_FEEDBACK.where(is_latest), {"member_id": member_id}
            ).all()
            connection.execute(delete(opinions).where(is_member, is_latest))
        return [Feedback(FeedbackType(type_name), *rest) for type_name, *rest in rows]

    def remove_feedback(self, member_id: int, feedback: Feedback) -> None:
        """Delete `feedback` of `member_id`."""
        with self.engine.begin() as connection:
            connection.execute(
                delete(opinions).filter_by(
                    member_id=member_id, verdict=feedback.feedback_type, key=feedback.key
                )
            )


@dataclass(frozen=True, slots=True)
class BlendRepository:
    """Reads and writes the `joins` table. A blend's id is the id of its request."""

    engine: Engine

    def add_member(self, member: Member, request_id: int) -> None:
        """Add `member` to blend `request_id`."""
        statement = build_upsert(self.engine, joins).values(
            request_id=request_id, member_id=member.member_id, created_at=datetime.now(UTC)
        )
        with begin_member_transaction(member, self.engine) as connection:
            connection.execute(statement.on_conflict_do_nothing())

    def remove_member(self, member_id: int, request_id: int) -> None:
        """Remove `member_id` from blend `request_id`."""
        with self.engine.begin() as connection:
            connection.execute(delete(joins).filter_by(request_id=request_id, member_id=member_id))

    def list_members(self, request_id: int) -> list[Member]:
        """Return the members of blend `request_id`, in order of joining."""
        statement = (
            select(members)
            .join(joins, joins.c.member_id == members.c.member_id)
            .where(joins.c.request_id == request_id)
            .order_by(joins.c.created_at)
        )
        with self.engine.connect() as connection:
            return [Member(**row._mapping) for row in connection.execute(statement)]

    def count_blends(self, member_id: int) -> int:
        """Count the blends that `member_id` has joined."""
        with self.engine.connect() as connection:
            query = select(func.count()).where(joins.c.member_id == member_id)
            return connection.execute(query).scalar_one()
