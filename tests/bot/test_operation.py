"""Intents, shards, overload and internal errors."""

import asyncio
import json
import logging
import re
import shutil
import sqlite3
import threading
from contextlib import closing

import discord
import pytest

from bot.responder import INTERNAL_ERROR_MESSAGE
from tests.bot.chat import get_text, parse_songs
from tests.fakes import Song


def send_concurrently(chat, texts_by_member):
    """Deliver messages without waiting for the bot in between."""
    for member, text in texts_by_member:
        chat.env.backend.create_message(chat.channel.id, member.id, text)


def get_replies(chat):
    return [message for message in chat.channel.history() if message.author.bot]


async def test_mentions_and_slash_commands_work_without_message_content(start_chat):
    async with start_chat(message_content=False) as chat:
        mention = chat.env.bot.user.mention
        assert await chat.send("!mood party") is None
        assert len(parse_songs(await chat.send(f"{mention} mood party"))) == 10
        assert len(parse_songs(await chat.send_slash("mood", words="party"))) == 10
        assert "`/mood party`" in get_text(await chat.send(f"{mention} help"))


async def test_every_shard_and_direct_messages_are_served(start_chat):
    async with start_chat(shard_count=2) as chat:
        for shard_id in (0, 1):
            guild = chat.env.create_guild(shard_id=shard_id)
            member, channel = guild.add_member(chat.ann.user), guild.create_text_channel("music")
            assert parse_songs(await chat.send("!mood party", by=member, channel=channel))
        await chat.ann.send_dm("!mood party")
        assert parse_songs(chat.ann.user.dm_channel.last_message)


async def test_cooldown_warns_once_and_affects_one_member(start_chat):
    async with start_chat(cooldown_requests=2) as chat:
        _, _, warning, no_reply = [await chat.send("!mood party") for _ in range(4)]
        assert "Try again in" in warning.content
        assert no_reply is None
        assert (await chat.send_slash("mood", words="party")).ephemeral
        assert parse_songs(await chat.send("!mood party", by=chat.bob))
        await chat.env.advance_time(21)
        assert parse_songs(await chat.send("!mood party"))


async def test_full_queue_rejects_excess_requests(start_chat, services):
    command = f"!recommend {services.deezer.add_playlist('Mix', [Song('Toto', 'Africa')])}"
    services.deezer.delay_seconds = 0.1
    async with start_chat(queue_size=5) as chat:
        members = [chat.ann] * 3 + [chat.add_member(f"member{number}") for number in range(9)]
        send_concurrently(chat, [(member, command) for member in members])
        await chat.env.settle()
        contents = [reply.content for reply in get_replies(chat)]
        assert sum(bool(parse_songs(reply)) for reply in get_replies(chat)) == 5
        assert sum("busy right now" in content for content in contents) == 6
        assert sum("busy with your last" in content for content in contents) == 1
        assert parse_songs(await chat.send(command))


async def test_draining_bot_rejects_new_requests(chat):
    await chat.env.bot.limiter.drain(0)
    assert "restarting" in (await chat.send("!mood party")).content


async def test_replaced_catalog_is_used_without_restart(
    start_chat, demo_catalog, detailed_catalog, tmp_path
):
    catalog = shutil.copyfile(demo_catalog, tmp_path / "catalog.duckdb")
    async with start_chat(catalog) as chat:
        send_concurrently(
            chat,
            [
                (chat.add_member(f"member{number}"), "!recommend method:popular")
                for number in range(10)
            ],
        )
        shutil.copyfile(detailed_catalog, tmp_path / "next.duckdb").replace(catalog)
        await chat.env.settle()
        assert [len(parse_songs(reply)) for reply in get_replies(chat)] == [10] * 10
        assert parse_songs(await chat.send("!recommend Artist 1 - Song 1"))[0][0].startswith(
            "Artist"
        )
        assert "`!similar Artist" in get_text(await chat.send("!help"))


async def test_internal_error_is_logged_and_gets_generic_reply(chat, caplog):
    earlier = await chat.send("!mood party")
    with chat.env.bot.store.engine.begin() as connection:
        connection.exec_driver_sql("drop table opinions")

    assert (await chat.send("!mood party")).content == INTERNAL_ERROR_MESSAGE
    assert (await chat.send_slash("mood", words="party")).content == INTERNAL_ERROR_MESSAGE
    assert (await chat.click_button(earlier, "More")).content == INTERNAL_ERROR_MESSAGE
    assert sum(record.levelno == logging.ERROR for record in caplog.records) == 3
    assert "no such table: opinions" in caplog.text
    caplog.clear()


async def test_replies_ping_nobody_and_text_is_not_run_as_sql(chat):
    for text in (f"@everyone {chat.bob.mention}", "'); drop table tracks; --", "$1 \\ ' \" %"):
        for command in ("recommend", "mood", "similar", "block", "like", "undo"):
            assert await chat.send(f"!{command} {text}")
        await chat.get_suggestions("similar", "song", text)
    sent = [
        request.json for request in chat.env.http_requests if request.path.endswith("/messages")
    ]
    assert len(sent) == 18
    for message in sent:
        assert message["allowed_mentions"] == {"parse": []}


async def test_missing_permission_is_named(chat):
    muted = discord.PermissionOverwrite(embed_links=False, read_message_history=False)
    channel = chat.guild.create_text_channel("plain", overwrites={chat.guild.default_role: muted})
    assert "Embed Links" in (await chat.send("!mood party", channel=channel)).content


async def test_deleted_store_is_logged_as_internal_error(chat, caplog, tmp_path):
    await chat.send("!mood party")
    for file in tmp_path.glob("chat.sqlite*"):
        file.unlink()
    assert (await chat.send("!block Toto")).content == INTERNAL_ERROR_MESSAGE
    assert "chat.sqlite, was deleted" in caplog.text
    assert not list(tmp_path.glob("chat.sqlite*"))
    caplog.clear()


@pytest.mark.parametrize("command", ["recommend {}; some secret words", "like {}"])
async def test_forget_discards_writes_of_running_request(chat, services, tmp_path, command):
    link = services.deezer.add_playlist("Mix", [Song("Toto", "Africa")])
    services.deezer.delay_seconds = 0.3
    send_concurrently(chat, [(chat.ann, f"!{command.format(link)}"), (chat.ann, "!forget")])
    await chat.env.settle()
    forget_reply, _ = get_replies(chat)
    assert "I keep nothing" in forget_reply.content
    with closing(sqlite3.connect(tmp_path / "chat.sqlite")) as stored:
        assert not re.search(f"secret|Africa|{chat.ann.id}", "".join(stored.iterdump()))


async def test_error_after_public_deferral_is_ephemeral(chat, services, monkeypatch):
    read_all = chat.env.bot.links.read_all

    async def read_slowly(*links, **options):
        await asyncio.sleep(600)  # On simcord's clock, as is the timer of the deferral.
        return await read_all(*links, **options)

    monkeypatch.setattr(chat.env.bot.links, "read_all", read_slowly)
    empty = services.deezer.add_playlist("Empty", [])
    result = await chat.ann.slash(chat.channel, "recommend", seeds=empty)
    await chat.env.advance_time(2)
    assert (result.deferred, result.ephemeral) == (True, False)
    await chat.env.advance_time(600)
    [error_reply] = result.followups
    assert (error_reply.ephemeral, result.response) == (True, None)
    assert "no songs" in error_reply.content


async def test_request_is_logged_and_counted_without_its_text(chat, playrec, caplog):
    caplog.set_level(logging.INFO, "playrec.bot")
    reply = await chat.send("!rec Toto - Africa")
    await chat.select_feedback(reply, "Like", [0, 1])
    await chat.send_slash("mood", words="party", years="whenever")
    await chat.send("!settings")

    assert [re.sub(r" ms=\d+$", "", line) for line in caplog.messages] == [
        "request kind=recommend outcome=answered",
        "request kind=like_button outcome=answered",
        "request kind=pick_button outcome=answered",
        "request kind=mood outcome=refused",
        "request kind=settings outcome=turned_away",
    ]
    stats = json.loads(playrec("stats", "--format", "json", db=chat.catalog).out)
    assert (stats["total"]["requests"], stats["total"]["refused"]) == (5, 1)
    assert (stats["lists"], stats["likes_per_list"]) == (1, 2)
    assert "Likes per list: 2.00" in playrec("stats", db=chat.catalog).out


def test_stats_creates_no_store(playrec, tmp_path):
    assert "has not run" in playrec("stats", db=tmp_path / "playrec.duckdb").err
    assert not list(tmp_path.iterdir())


async def test_damaged_catalog_is_logged_as_internal_error(
    start_chat, demo_catalog, tmp_path, caplog
):
    catalog = shutil.copyfile(demo_catalog, tmp_path / "catalog.duckdb")
    async with start_chat(catalog) as chat:
        (tmp_path / "next").write_bytes(b"not a catalog" * 1000)
        (tmp_path / "next").replace(catalog)
        for text in ("!mood party", "!like Toto - Africa", "!artists Toto"):
            assert (await chat.send(text)).content == INTERNAL_ERROR_MESSAGE
        assert str(catalog) in caplog.text
        caplog.clear()
        shutil.copyfile(demo_catalog, tmp_path / "next").replace(catalog)
        assert parse_songs(await chat.send("!mood party"))


async def test_stats_list_missing_artists_except_from_links(chat, services):
    link = services.deezer.add_playlist("Mix", [Song("Toto", "Africa"), Song("Fetched", "Name")])
    await chat.send(f"!recommend {link}; Zzyzx Qwerty - Vvv")
    await chat.send("!recommend Zzyzx Qwerty", by=chat.bob)
    await chat.send("!artists Qqq")
    await chat.send("!like Qqq - Vvv", by=chat.bob)
    await chat.send(f"!recommend {link}", by=chat.bob)
    await chat.send("!recommend xxyyzz qqrrss")
    await chat.ann.send_dm("!artists Private")

    assert "Manage Server" in (await chat.send("!stats")).content
    stats = get_text(await chat.send_slash("stats", by=chat.admin))
    assert stats.endswith("not in my catalog: Qqq: 2\nZzyzx Qwerty: 2")
    assert "7 requests: 3 answered, 3 refused, 1 turned away" in stats


async def test_help_and_autocomplete_bypass_busy_workers(start_chat):
    async with start_chat(workers=2) as chat:
        done = threading.Event()
        blocked_jobs = asyncio.gather(*(chat.env.bot.workers.run_job(done.wait) for _ in range(2)))
        try:
            assert "!mood party" in get_text(await chat.send("!help"))
            assert await chat.get_suggestions("similar", "song", "britney tox")
        finally:
            done.set()
            await blocked_jobs


async def test_pathological_messages_get_a_reply(chat):
    for padding in (" ", '"', "a.", "spotify.", "n:1 ", "@a ", "1 "):
        for start in ('!mood party years:"', "!recommend without:x ", "!blend ", "!help "):
            assert await chat.send((start + padding * 2_000)[:1_998] + 'x"')
