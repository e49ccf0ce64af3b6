"""Each test runs on SQLite, and on the PostgreSQL that PLAYREC_TEST_POSTGRES names."""

import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from bot.store import Store, history, tables
from bot.store.database import open_database
from bot.store.history import Page
from bot.store.members import MAX_FEEDBACK_COUNT, Feedback, FeedbackType, MemberDeletedError
from bot.store.servers import LEASE_DURATION, ServerSettings
from bot.store.usage import KindStats, Outcome, UsageEvent
from playrec_db.errors import PlayrecError

# Real ids need 64 bits.
ANN, BOB = 1_400_000_000_000_000_001, 1_400_000_000_000_000_002
SPRING_DAY = Feedback(FeedbackType.LIKE, "bts|봄날", "BTS - 봄날 🌸")
QUEEN = Feedback(FeedbackType.BLOCK, "queen", "Queen'; drop table opinions; --")
ONE, TWO = {"artist": "A", "title": "One"}, {"artist": "A", "title": "Two"}


@pytest.fixture
def store(store_url):
    with closing(Store(store_url)) as store:
        yield store


def test_migrations_match_declared_tables(store):
    with store.engine.connect() as connection:
        options = {"version_table": "playrec_memory_version"}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, tables.metadata) == []


def test_rows_survive_reopening(store, store_url):
    settings = ServerSettings("?", (ANN,), True, ("Björk",), BOB, "jazz")
    store.feedback.add_feedback(store.members.ensure_member(ANN), [SPRING_DAY])
    store.feedback.add_feedback(store.members.ensure_member(ANN), [QUEEN])
    store.servers.save_settings(BOB, ServerSettings(prefix="$"))
    store.servers.save_settings(BOB, settings)
    store.history.add_request(
        store.members.ensure_member(ANN), {"text": "nul \0"}, Page(ANN, ANN, [ONE])
    )
    store.history.add_page(store.members.ensure_member(BOB), Page(ANN, BOB, [TWO]))

    with closing(Store(store_url)) as reopened:
        assert reopened.feedback.list_feedback(ANN) == [QUEEN, SPRING_DAY]
        assert reopened.feedback.list_feedback(BOB) == []
        assert reopened.servers.load_settings() == {BOB: settings}
        assert reopened.history.get_page(BOB) == Page(ANN, BOB, [TWO])
        assert reopened.history.get_request(ANN) == ({"text": "nul \0"}, [ONE, TWO])


def test_concurrent_shards_migrate_empty_database(store_url):
    def start_shard(member_id):
        with closing(Store(store_url)) as store:
            store.feedback.add_feedback(store.members.ensure_member(member_id), [QUEEN])
            return store.feedback.list_feedback(member_id)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(start_shard, [1, 2, 3])) == [[QUEEN]] * 3


def test_dislike_replaces_like(store):
    dislike = Feedback(FeedbackType.DISLIKE, SPRING_DAY.key, SPRING_DAY.name)
    store.feedback.add_feedback(store.members.ensure_member(ANN), [SPRING_DAY, SPRING_DAY])
    store.feedback.add_feedback(store.members.ensure_member(ANN), [dislike])
    assert store.feedback.list_feedback(ANN) == [dislike]


def test_remove_latest_deletes_last_batch_of_one_member(store):
    other = Feedback(FeedbackType.BLOCK, "toto", "Toto")
    store.feedback.add_feedback(store.members.ensure_member(ANN), [SPRING_DAY])
    store.feedback.add_feedback(store.members.ensure_member(ANN), [QUEEN, other])
    store.feedback.add_feedback(store.members.ensure_member(BOB), [QUEEN])
    assert store.feedback.remove_latest(ANN) == [QUEEN, other]
    assert (store.feedback.list_feedback(ANN), store.feedback.list_feedback(BOB)) == (
        [SPRING_DAY],
        [QUEEN],
    )


def test_feedback_over_limit_is_rejected_atomically(store):
    max_feedback = [
        Feedback(FeedbackType.LIKE, str(key), "song") for key in range(MAX_FEEDBACK_COUNT)
    ]
    store.feedback.add_feedback(store.members.ensure_member(ANN), max_feedback)
    with pytest.raises(PlayrecError, match="undo or forget"):
        store.feedback.add_feedback(
            store.members.ensure_member(ANN), [Feedback(FeedbackType.DISLIKE, "0", "song"), QUEEN]
        )
    assert set(store.feedback.list_feedback(ANN)) == set(max_feedback)


def test_delete_member_clears_every_table(store):
    for member_id in (ANN, BOB):
        member = store.members.ensure_member(member_id)
        store.feedback.add_feedback(member, [QUEEN])
        store.history.add_request(member, {}, Page(member_id, member_id, [ONE]))
        follow_up_id = member_id % 10 + 10
        store.history.add_request(member, {}, Page(follow_up_id, follow_up_id, [ONE]), member_id)
        store.blends.add_member(member, 7)
        store.usage.record_missing_artists(member, member_id % 10, ["Nobody"])
    store.history.add_page(store.members.ensure_member(ANN), Page(BOB, 3, [TWO]))
    store.history.add_request(
        member, {}, Page(7, 7, [{"artist": "A", "title": "B", "reason": "Ann's"}])
    )
    store.history.add_request(member, {"context": "Ann's"}, Page(8, 8, [ONE]), previous_id=ANN)

    store.delete_member(ANN)

    with store.engine.connect() as connection:
        for table in tables.metadata.sorted_tables:
            rows = str(connection.execute(select(table)).all())
            assert str(ANN) not in rows
            assert "Ann's" not in rows
            assert (str(BOB) in rows) == ("member_id" in table.c)


def test_stale_member_cannot_write_after_deletion(store, store_url):
    before = store.members.ensure_member(ANN)
    store.history.add_request(store.members.ensure_member(BOB), {}, Page(1, 1, []))
    with closing(Store(store_url)) as other_shard:
        other_shard.delete_member(ANN)
        other_shard.feedback.add_feedback(other_shard.members.ensure_member(ANN), [SPRING_DAY])
    for write in (
        lambda: store.feedback.add_feedback(before, [QUEEN]),
        lambda: store.history.add_request(before, {}, Page(2, 2, [ONE])),
        lambda: store.history.add_page(before, Page(1, 3, [ONE])),
        lambda: store.blends.add_member(before, 1),
        lambda: store.members.update_member(before, account_name="ann"),
        lambda: store.usage.record_missing_artists(before, None, ["Nobody"]),
    ):
        with pytest.raises(MemberDeletedError):
            write()
    assert store.feedback.list_feedback(ANN) == [SPRING_DAY]


def test_delete_member_leaves_no_bytes_in_sqlite_files(tmp_path):
    with closing(Store(f"sqlite:///{tmp_path}/memory.sqlite")) as store:
        store.feedback.add_feedback(store.members.ensure_member(ANN), [QUEEN])
        store.delete_member(ANN)
        assert all(b"Queen" not in file.read_bytes() for file in tmp_path.iterdir())


def test_history_is_limited_by_count_and_age(store, monkeypatch):
    monkeypatch.setattr(history, "MAX_REQUESTS_PER_MEMBER", 2)
    monkeypatch.setattr(history, "MAX_SHOWN_PER_MEMBER", 2)
    for request_id in (1, 2, 3):
        page = Page(request_id, request_id, [{"artist": "A", "title": str(request_id)}])
        store.history.add_request(store.members.ensure_member(ANN), {}, page)
    with pytest.raises(PlayrecError, match="no longer remember"):
        store.history.get_page(1)

    store.delete_expired_rows(datetime.now(UTC) + timedelta(days=29))
    assert store.history.count_pages(ANN) == 2
    store.delete_expired_rows(datetime.now(UTC) + timedelta(days=31))
    assert store.history.count_pages(ANN) == 0
    assert store.history.list_shown_songs(ANN) == [("A", "2"), ("A", "3")]


def test_weekly_post_lease_is_exclusive_until_expiry(store):
    now = datetime(2027, 1, 6, 12, tzinfo=UTC)
    posts = store.weekly_posts
    with ThreadPoolExecutor(4) as pool:
        [winner] = filter(None, pool.map(lambda n: posts.claim_post(ANN, n, now), range(1, 9)))
    assert posts.claim_post(BOB, 20, now) == 20
    assert posts.claim_post(ANN, 21, now + 2 * LEASE_DURATION) == winner
    posts.mark_sent(ANN, now)
    assert posts.claim_post(ANN, 22, now + timedelta(days=4)) is None
    assert posts.claim_post(ANN, 23, now + timedelta(days=5)) == 23


def test_stats_aggregate_by_kind_and_server(store):
    for milliseconds in (*[21] * 10, *[40] * 8, 912, 5_678):
        store.usage.record_event(UsageEvent(ANN, "mood", Outcome.ANSWERED, milliseconds, lists=1))
    store.usage.record_event(UsageEvent(ANN, "mood", Outcome.FAILED, 60_000))
    store.usage.record_event(UsageEvent(None, "pick_button", Outcome.ANSWERED, 3, likes=5))
    for member in map(store.members.ensure_member, (ANN, BOB)):
        store.usage.record_missing_artists(member, ANN, ["Wet Leg", "wet leg", "Zz\0z"])
        store.usage.record_missing_artists(member, None, ["Zzz"])
    store.usage.record_missing_artists(member, ANN, ["wet leg", "Only Bob"])

    stats = store.usage.get_stats()
    assert stats.kinds[0] == KindStats("mood", 21, 20, 0, 0, 1, median_ms=21, p95_ms=910)
    assert (stats.total.requests, stats.lists, stats.likes_per_list) == (22, 20, 0.25)
    assert list(stats.missing_artists.items()) == [("Zzz", 4), ("wet leg", 3)]
    assert store.usage.get_stats(server_id=ANN).likes == 0
    assert store.usage.get_stats(server_id=BOB).total == KindStats("all", 0, 0, 0, 0, 0, None, None)


@pytest.mark.parametrize(("before", "after"), [(None, 0o600), (0o644, 0o600), (0o660, 0o660)])
def test_sqlite_files_are_not_world_readable(tmp_path, before, after):
    if before:
        (tmp_path / "memory.sqlite").touch()
        (tmp_path / "memory.sqlite").chmod(before)
    with closing(Store(f"sqlite:///{tmp_path}/memory.sqlite")) as store:
        store.members.ensure_member(ANN)
        assert [stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()] == [after] * 3


def test_store_from_newer_release_is_rejected(store, store_url):
    with store.engine.begin() as connection:
        connection.exec_driver_sql("update playrec_memory_version set version_num = '9999'")
    with pytest.raises(PlayrecError, match="newer playrec"):
        Store(store_url)


@pytest.mark.parametrize(
    "url",
    [
        "hunter2",
        "sqlite://",
        "mysql://ann:hunter2@/playrec",
        "sqlite:///{directory}/missing/memory.sqlite",
        "postgresql://ann:hunter2@/playrec?host={directory}",
        "postgresql://ann:hunter2@hunter2@/playrec?host={directory}",
        "postgresql://ann:hunter2@hunter2/hunter2?@/playrec?host={directory}",
        "postgres://ann@/playrec?host={directory}&password=hunter2@hunter2",
        "postgres://ann@/playrec?host={directory}&password=hunter2",
    ],
)
def test_invalid_url_error_omits_password(url, tmp_path):
    with pytest.raises(PlayrecError, match=r"PLAYREC_MEMORY_URL|\[postgres\]") as error:
        Store(url.format(directory=tmp_path))
    assert "hunter2" not in str(error.value)


def test_password_may_contain_at_sign():
    pytest.importorskip("psycopg")
    url = open_database("postgresql://ann:p@ss/w@rd@db.invalid/playrec?application_name=a@b").url
    assert (url.password, url.host, url.database) == ("p@ss/w@rd", "db.invalid", "playrec")
