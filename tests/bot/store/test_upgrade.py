"""Stores from earlier releases, on SQLite and on PostgreSQL."""

import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import discord
import msgspec
import pytest
from sqlalchemy import MetaData, select

from bot.store import Store
from bot.store.backup import copy_store
from bot.store.database import open_database
from bot.stored_request import StoredRequest
from playrec_db.types import Answer, Track
from tests.bot.chat import get_text, parse_artists, parse_songs, read_store_files
from tests.fakes import Song

BASE_ID = 1_300_000_000_000_000_000
# What linked_memory.dump holds from accounts, from a link and from one member's text.
PRIVATE_TEXTS = ("So What", "Enter Sandman", "Bohemian", "with Toxic", "Private Words")
# Former fields of Constraints, which the bot always stored empty.
REMOVED_KEYS = {"avoid", "only_artists", "exclude_songs", "liked_songs", "disliked_songs"}


def restore_dump(dump_name, directory, store_url, owners_by_id_suffix):
    """Load `dump_name` into `memory_url`, with today's date and the ids of the given owners."""
    dump = Path(__file__).with_name(dump_name).read_text(encoding="utf-8")
    dump = re.sub(r"2027-01-04(?!\")", f"{datetime.now(UTC):%Y-%m-%d}", dump)
    for id_suffix, owner in owners_by_id_suffix.items():
        dump = dump.replace(str(BASE_ID + id_suffix), str(owner.id))
    with closing(sqlite3.connect(directory / "released.sqlite")) as released:
        released.executescript(dump)
    copy_store(f"sqlite:///{directory}/released.sqlite", store_url, overwrite=True)


def read_tables(store_url):
    """Return the rows of each table as dicts, in primary key order."""
    engine, metadata = open_database(store_url), MetaData()
    metadata.reflect(engine)
    with engine.connect() as connection:
        rows_by_table = {
            name: [
                row._asdict()
                for row in connection.execute(select(table).order_by(*table.primary_key))
            ]
            for name, table in metadata.tables.items()
        }
    engine.dispose()
    return rows_by_table


async def send_released_message(chat, id_suffix):
    """Send a message with the buttons that the first release put under list `id_suffix`."""
    view = discord.ui.View(timeout=None)
    for action in ("more", "export", "like"):
        view.add_item(
            discord.ui.Button(label=action, custom_id=f"playrec:{action}:{BASE_ID + id_suffix}")
        )
    view.stop()
    await chat.env.bot.get_channel(chat.channel.id).send(view=view)
    return chat.channel.last_message


async def test_released_feedback_settings_and_buttons_work(start_chat, store_url, tmp_path):
    async with start_chat(memory_url=store_url) as chat:
        owners = {15: chat.guild, 18: chat.channel, 19: chat.ann, 20: chat.bob}
        restore_dump("released_memory.dump", tmp_path, store_url, owners)
        async with chat.restart_bot():
            assert len(chat.env.bot.store.history.list_shown_songs(chat.bob.id)) == 3
            settings = get_text(await chat.send("?settings", by=chat.admin))
            for expected_text in (chat.channel.mention, "Clean lists only: Yes", "Rihanna"):
                assert expected_text in settings
            await chat.send("?settings clean off", by=chat.admin)

            summary = get_text(await chat.send("?memory"))
            for expected_text in (
                "Journey - Don't Stop Believin'",
                "ABBA - Dancing Queen",
                "Beyoncé",
            ):
                assert expected_text in summary
            assert "Believin'" in get_text(await chat.send("?recommend"))
            command = "?recommend Britney Spears - Toxic"
            assert "Beyoncé" in parse_artists(await chat.send(command, by=chat.bob))
            assert not {"Beyoncé", "Rihanna"} & parse_artists(await chat.send(command))

            africa = await send_released_message(chat, 23)
            third_page = await chat.click_button(africa, "more")
            assert "` 7`" in get_text(third_page)
            assert len(parse_artists(third_page) - {"Queen"}) == 3
            export = await (await chat.click_button(africa, "export")).attachments[0].read()
            assert len(export.splitlines()) == 1 + 9
            assert "Livin' on a Prayer" in (await chat.select_feedback(africa, "like", [1])).content
            # A mood, a similar, a blend, and an attached file.
            for id_suffix in (30, 32, 34, 37):
                more = await chat.click_button(await send_released_message(chat, id_suffix), "more")
                assert len(parse_songs(more)) == 2, get_text(more)


def assert_contains_json(actual, expected):
    """Assert that `actual` has every key and value of `expected`, at any depth."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains_json(actual.get(key, []) if key in REMOVED_KEYS else actual[key], value)
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_contains_json(actual_item, expected_item)
    else:
        assert actual == expected


@pytest.mark.parametrize("dump_name", ["released_memory.dump", "linked_memory.dump"])
def test_released_json_round_trips_under_its_stored_keys(dump_name, tmp_path):
    """Decoding ignores unknown keys, so a renamed field would silently lose its value."""
    store_url = f"sqlite:///{tmp_path}/store.sqlite"
    restore_dump(dump_name, tmp_path, store_url, {})
    rows = read_tables(store_url)
    discoveries = [row["discovery"] for row in rows.get("members", ()) if row["discovery"]]
    documents = [
        *((row["request"], StoredRequest) for row in rows["requests"]),
        *((row["tracks"], list[Track]) for row in rows["pages"]),
        *((discovery["answer"], Answer) for discovery in discoveries),
    ]
    assert documents
    for stored, stored_type in documents:
        assert_contains_json(msgspec.to_builtins(msgspec.convert(stored, stored_type)), stored)


def test_upgrade_purges_private_text_and_changes_nothing_else(store_url, tmp_path):
    restore_dump("linked_memory.dump", tmp_path, store_url, {})
    expected = read_tables(store_url)
    assert all(text in str(expected) for text in PRIVATE_TEXTS)
    Store(store_url).close()
    actual = read_tables(store_url)
    assert not [text for text in PRIVATE_TEXTS if text in str(actual)]

    typed_page, *fetched_pages = expected["pages"]
    discovery = expected["members"][0]["discovery"]["answer"]
    for holder in (*fetched_pages, discovery):
        for track in holder["tracks"]:
            track["reason"] = ""
    discovery["understood"] = "your taste"
    expected["requests"][2]["request"]["alternatives"] = []
    expected |= {"missing_artists": [], "missing_artist_hashes": [], "contributors": []}
    del expected["playrec_memory_version"], actual["playrec_memory_version"]
    assert actual == expected
    assert "with Africa" in str(typed_page)


async def test_upgraded_store_keeps_accounts_and_buttons(chat, services, tmp_path):
    services.listenbrainz.add_user("ann_plays", [Song("Miles Davis", "So What")])
    owners = {23: chat.guild, 27: chat.ann, 28: chat.bob, 30: chat.admin}
    restore_dump("linked_memory.dump", tmp_path, f"sqlite:///{tmp_path}/chat.sqlite", owners)
    async with chat.restart_bot():
        assert not [text for text in PRIVATE_TEXTS if text.encode() in read_store_files(tmp_path)]
        assert "Miles Davis" in parse_artists(await chat.send("!recommend"))
        # A typed song, a member's own taste, and a blend.
        for id_suffix in (45, 47, 55):
            more = await chat.click_button(await send_released_message(chat, id_suffix), "more")
            assert "` 4`" in get_text(more)
