"""Recent requests and their result pages, which the buttons under a list read."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Engine, delete, func, insert, select, tuple_

from playrec_db.errors import PlayrecError

from .database import build_upsert
from .members import Member, begin_member_transaction
from .tables import contributors, pages, requests, shown

HISTORY_RETENTION = timedelta(days=30)
MAX_REQUESTS_PER_MEMBER = 100
MAX_SHOWN_PER_MEMBER = 5_000

Json = dict[str, Any]

_SONG_COLUMNS = (shown.c.artist, shown.c.title)


class ExpiredError(PlayrecError):
    """The request or page is no longer stored."""

    def __init__(self) -> None:
        super().__init__("I no longer remember that list; ask for a new one.")


@dataclass(frozen=True, slots=True)
class Page:
    """The tracks of one reply, as JSON."""

    request_id: int
    page_id: int
    tracks: Sequence[Json]


@dataclass(frozen=True, slots=True)
class HistoryRepository:
    """Reads and writes the `requests`, `pages` and `shown` tables."""

    engine: Engine

    def add_request(
        self, member: Member, request: Json, first_page: Page, previous_id: int | None = None
    ) -> None:
        """Store `request` and `first_page` for `member`, replacing a request with the same id.

        A follow-up to request `previous_id` inherits its contributors and its expiry.
        """
        has_same_id = requests.c.request_id == first_page.request_id
        is_member = requests.c.member_id == member.member_id
        newest_first = (
            select(requests.c.request_id).where(is_member).order_by(requests.c.request_id.desc())
        )
        ids = {"request_id": first_page.request_id, "member_id": member.member_id}
        with begin_member_transaction(member, self.engine) as connection:
            connection.execute(delete(requests).where(has_same_id))
            created_at, member_ids = datetime.now(UTC), set[int]()
            if previous_id is not None:
                created_at, member_ids = self._get_origin(connection, previous_id)
            connection.execute(
                insert(requests), ids | {"request": request, "created_at": created_at}
            )
            for member_id in member_ids:
                connection.execute(insert(contributors), ids | {"member_id": member_id})
            self._add_page(connection, member, first_page)
            is_over_limit = requests.c.request_id.in_(newest_first.offset(MAX_REQUESTS_PER_MEMBER))
            connection.execute(delete(requests).where(is_over_limit))

    def add_page(self, member: Member, page: Page) -> None:
        """Append `page` to its request, as shown to `member`."""
        with begin_member_transaction(member, self.engine) as connection:
            self._add_page(connection, member, page)

    def replace_pages(self, member: Member, first_page: Page) -> None:
        """Replace all pages of a request with `first_page`, as shown to `member`."""
        with begin_member_transaction(member, self.engine) as connection:
            connection.execute(delete(pages).filter_by(request_id=first_page.request_id))
            self._add_page(connection, member, first_page)

    def get_request(self, request_id: int) -> tuple[Json, list[Json]]:
        """Return request `request_id` and the tracks of all its pages, or raise ExpiredError."""
        query = select(pages.c.tracks).filter_by(request_id=request_id)
        with self.engine.connect() as connection:
            request = connection.scalar(select(requests.c.request).filter_by(request_id=request_id))
            if request is None:
                raise ExpiredError
            page_tracks = connection.scalars(query.order_by(pages.c.page_id))
            return request, [track for page in page_tracks for track in page]

    def get_owner_id(self, request_id: int) -> int | None:
        """Return the id of the member who made request `request_id`, if it is stored."""
        query = select(requests.c.member_id).filter_by(request_id=request_id)
        with self.engine.connect() as connection:
            owner_id: int | None = connection.scalar(query)
        return owner_id

    def get_page(self, page_id: int) -> Page:
        """Return page `page_id`, or raise ExpiredError."""
        query = select(pages.c.request_id, pages.c.page_id, pages.c.tracks)
        with self.engine.connect() as connection:
            row = connection.execute(query.filter_by(page_id=page_id)).one_or_none()
        if row is None:
            raise ExpiredError
        return Page(*row)

    def count_pages(self, member_id: int) -> int:
        """Count the pages stored for `member_id`."""
        with self.engine.connect() as connection:
            query = select(func.count()).where(pages.c.member_id == member_id)
            return connection.execute(query).scalar_one()

    def list_requests(self, member_id: int) -> list[Json]:
        """Return the requests of `member_id`, newest first."""
        query = select(requests.c.request).filter_by(member_id=member_id)
        with self.engine.connect() as connection:
            return list(connection.scalars(query.order_by(requests.c.request_id.desc())))

    def list_shown_songs(self, member_id: int) -> list[tuple[str, str]]:
        """Return the artist and title of each song shown to `member_id`, even on expired pages."""
        query = select(*_SONG_COLUMNS).filter_by(member_id=member_id).order_by(*_SONG_COLUMNS)
        with self.engine.connect() as connection:
            return [(artist, title) for artist, title in connection.execute(query)]

    def _get_origin(self, connection: Connection, request_id: int) -> tuple[datetime, set[int]]:
        """Return the creation time of request `request_id`, and its owner and contributors."""
        query = select(requests.c.created_at, requests.c.member_id).filter_by(request_id=request_id)
        if (row := connection.execute(query.with_for_update()).one_or_none()) is None:
            raise ExpiredError
        others = select(contributors.c.member_id).filter_by(request_id=request_id)
        return row.created_at, {row.member_id, *connection.scalars(others)}

    def _add_page(self, connection: Connection, member: Member, page: Page) -> None:
        # The request's owner may have been deleted while this page was computed.
        query = select(requests.c.request_id).filter_by(request_id=page.request_id)
        if connection.scalar(query.with_for_update()) is None:
            raise ExpiredError
        if not page.tracks:
            return
        owner = {"member_id": member.member_id}
        ids = {"request_id": page.request_id, "page_id": page.page_id}
        connection.execute(insert(pages), owner | ids | {"tracks": page.tracks})
        now = {"created_at": datetime.now(UTC)}
        songs = {(track["artist"], track["title"]) for track in page.tracks}
        connection.execute(
            build_upsert(self.engine, shown).on_conflict_do_update(
                index_elements=list(shown.primary_key), set_=now
            ),
            [owner | now | {"artist": artist, "title": title} for artist, title in songs],
        )
        newest_first = select(*_SONG_COLUMNS).filter_by(**owner).order_by(shown.c.created_at.desc())
        is_over_limit = tuple_(*_SONG_COLUMNS).in_(newest_first.offset(MAX_SHOWN_PER_MEMBER))
        connection.execute(delete(shown).filter_by(**owner).where(is_over_limit))
