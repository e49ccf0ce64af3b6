"""Usage statistics, as daily counts that identify no member."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from itertools import accumulate

from sqlalchemy import ColumnElement, Connection, Engine, Table, delete, func, select

from .database import build_upsert
from .members import Member, begin_member_transaction
from .tables import missing_artist_hashes, missing_artists, usage

USAGE_RETENTION_DAYS = 365
DEFAULT_DAYS = 30
_TOP_MISSING_COUNT = 10
# The cap keeps one large attachment from dominating the counts.
_MAX_MISSING_PER_REQUEST = 20
_MAX_NAME_LENGTH = 80
_DIRECT_MESSAGE_SERVER_ID = 0


class Outcome(StrEnum):
    """How a request ended. The values are stored and logged."""

    ANSWERED = "answered"
    # An error that the member can fix.
    REFUSED = "refused"
    # A cooldown, a full queue, a missing permission or the wrong channel.
    TURNED_AWAY = "turned_away"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class UsageEvent:
    """The measurements of one finished request."""

    server_id: int | None
    kind: str
    outcome: Outcome
    milliseconds: int
    lists: int = 0
    likes: int = 0


@dataclass(frozen=True, slots=True)
class KindStats:
    """Outcome counts and latencies for one kind of request."""

    kind: str
    requests: int
    answered: int
    refused: int
    turned_away: int
    failed: int
    # Of the requests that were answered.
    median_ms: int | None
    p95_ms: int | None


@dataclass(frozen=True, slots=True)
class UsageStats:
    """The statistics of the last `days` days. The fields are the JSON keys of `playrec stats`."""

    days: int
    total: KindStats
    # In descending order of requests.
    kinds: list[KindStats]
    lists: int
    # Given with a list's Like button.
    likes: int
    likes_per_list: float
    # Request counts by artist name, in descending order.
    missing_artists: dict[str, int]


@dataclass(frozen=True, slots=True)
class UsageRepository:
    """Reads and writes the `usage` table and the two tables of missing artists."""

    engine: Engine

    def record_event(self, event: UsageEvent) -> None:
        """Add `event` to today's counts."""
        counts = {"requests": 1, "lists": event.lists, "likes": event.likes}
        row = build_upsert(self.engine, usage).values(
            day=_get_today(),
            server_id=event.server_id or _DIRECT_MESSAGE_SERVER_ID,
            kind=event.kind,
            outcome=event.outcome,
            milliseconds=int(float(f"{event.milliseconds:.2g}")),
            **counts,
        )
        increments = {name: usage.c[name] + count for name, count in counts.items()}
        with self.engine.begin() as connection:
            connection.execute(
                row.on_conflict_do_update(index_elements=list(usage.primary_key), set_=increments)
            )

    def record_missing_artists(
        self, member: Member, server_id: int | None, artists: Iterable[str]
    ) -> None:
        """Count the unknown `artists` that two members of `server_id` have requested.

        Any other name is stored only as a hash under the id of `member`, so `forget` erases it.
        """
        printable = ("".join(filter(str.isprintable, name))[:_MAX_NAME_LENGTH] for name in artists)
        names = list({name.casefold(): name for name in printable}.items())[
            :_MAX_MISSING_PER_REQUEST
        ]
        if not names:
            return
        with begin_member_transaction(member, self.engine) as connection:
            # A fixed order of row locks prevents a deadlock between two requests.
            for _, name in sorted(names):
                self._record_name(
                    connection, member.member_id, server_id or _DIRECT_MESSAGE_SERVER_ID, name
                )

    def count_hashes(self, member_id: int) -> int:
        """Count the names that are stored as hashes for `member_id`."""
        query = select(func.count()).where(missing_artist_hashes.c.member_id == member_id)
        with self.engine.connect() as connection:
            return connection.execute(query).scalar_one()

    def _record_name(
        self, connection: Connection, member_id: int, server_id: int, name: str
    ) -> None:
        name_key = {"server_id": server_id, "key": name.casefold()}
        key_hash = hashlib.sha256(f"{server_id} {name.casefold()}".encode()).hexdigest()
        hash_key = {"server_id": server_id, "key_hash": key_hash}
        # The requests of other members move from the table of hashes into the count.
        hashes = delete(missing_artist_hashes).filter_by(**hash_key)
        other_count = connection.execute(
            hashes.where(missing_artist_hashes.c.member_id != member_id)
        ).rowcount
        if other_count or connection.scalar(select(missing_artists.c.key).filter_by(**name_key)):
            row = name_key | {"day": _get_today(), "name": name, "requests": other_count + 1}
            statement = build_upsert(self.engine, missing_artists).on_conflict_do_update(
                index_elements=list(missing_artists.primary_key),
                set_={"requests": missing_artists.c.requests + other_count + 1},
            )
        else:
            row = hash_key | {"member_id": member_id, "created_at": datetime.now(UTC)}
            statement = build_upsert(self.engine, missing_artist_hashes).on_conflict_do_nothing()
        connection.execute(statement, row)

    def get_stats(self, days: int = DEFAULT_DAYS, server_id: int | None = None) -> UsageStats:
        """Aggregate the last `days` days, including today, for `server_id` or for all servers."""

        def build_filter(table: Table) -> ColumnElement[bool]:
            recent = table.c.day > _get_today() - timedelta(days=days)
            return recent if server_id is None else recent & (table.c.server_id == server_id)

        groups = (usage.c.kind, usage.c.outcome, usage.c.milliseconds)
        sums = (func.sum(usage.c[name]).label(name) for name in ("requests", "lists", "likes"))
        request_count = func.sum(missing_artists.c.requests).label("requests")
        top_missing_query = (
            select(func.min(missing_artists.c.name).label("name"), request_count)
            .where(build_filter(missing_artists))
            .group_by(missing_artists.c.key)
            .order_by(request_count.desc(), missing_artists.c.key)
            .limit(_TOP_MISSING_COUNT)
        )
        with self.engine.connect() as connection:
            query = select(*groups, *sums).where(build_filter(usage)).group_by(*groups)
            rows = connection.execute(query).all()
            missing = {row.name: row.requests for row in connection.execute(top_missing_query)}

        by_kind: defaultdict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
        for row in rows:
            by_kind[row.kind][row.outcome, row.milliseconds] = row.requests
        kinds = [_summarize_requests(kind, requests) for kind, requests in sorted(by_kind.items())]
        lists, likes = sum(row.lists for row in rows), sum(row.likes for row in rows)
        return UsageStats(
            days=days,
            total=_summarize_requests("all", sum(by_kind.values(), Counter())),
            kinds=sorted(kinds, key=lambda kind_stats: -kind_stats.requests),
            lists=lists,
            likes=likes,
            likes_per_list=likes / lists if lists else 0,
            missing_artists=missing,
        )


def _summarize_requests(kind: str, requests: Counter[tuple[str, int]]) -> KindStats:
    """Summarize `requests` of one `kind`, which are counts by outcome and milliseconds."""
    outcomes = {
        outcome.value: sum(
            count for (key_outcome, _), count in requests.items() if key_outcome == outcome
        )
        for outcome in Outcome
    }
    times = sorted(
        (ms, count) for (outcome, ms), count in requests.items() if outcome == Outcome.ANSWERED
    )
    cumulative_counts = list(accumulate(count for _, count in times))

    def get_quantile(fraction: float) -> int | None:
        pairs = zip(times, cumulative_counts, strict=True)
        return next(
            (
                ms
                for (ms, _), cumulative_count in pairs
                if cumulative_count >= fraction * cumulative_counts[-1]
            ),
            None,
        )

    return KindStats(
        kind, requests.total(), **outcomes, median_ms=get_quantile(0.5), p95_ms=get_quantile(0.95)
    )


def _get_today() -> date:
    return datetime.now(UTC).date()
