"""Linked accounts, typed text and forget: what others can see, and what is stored."""

import asyncio
import random
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event, insert

from bot.lists import NOT_STORED_MESSAGE
from bot.privacy import NOT_ERASED_MESSAGE
from bot.responder import INTERNAL_ERROR_MESSAGE
from bot.store import Store, tables
from tests.bot.chat import click_blend, get_text, parse_songs, read_store_files
from tests.fakes import Song

KNOWN_SONG, UNKNOWN_SONG = Song("Miles Davis", "So What"), Song("Hidden Band", "Hidden Song")
ACCOUNT_DETAILS = ("So What", "Hidden", "ann_plays", "ann\\_plays", "ListenBrainz", "Recognised")


async def link_account(chat, services, songs):
    services.listenbrainz.add_user("ann_plays", songs)
    assert (await chat.send_slash("link", service="listenbrainz", name="ann_plays")).ephemeral


def find_public_details(chat):
    """Return the account details in any message that another member can see."""
    text = "\n".join(map(get_text, chat.channel.history(viewer=chat.bob)))
    return [detail for detail in ACCOUNT_DETAILS if detail in text]


@pytest.mark.parametrize("songs", [[KNOWN_SONG, UNKNOWN_SONG], [UNKNOWN_SONG]])
async def test_linked_account_is_neither_posted_nor_stored(chat, services, tmp_path, songs):
    await link_account(chat, services, songs)
    await chat.send("!like Toto - Africa", by=chat.bob)
    for command in ("recommend", "discover", "profile", "memory"):
        assert (await chat.send_slash(command)).ephemeral
        reply = await chat.send(f"!{command}")
        if parse_songs(reply):
            assert parse_songs(await chat.click_button(reply, "More"))
            export = await chat.click_button(reply, "Export", by=chat.bob)
            assert b"So What" not in await export.attachments[0].read()
        elif command in ("recommend", "discover"):
            assert (KNOWN_SONG in songs, "slash command" in reply.content) == (False, True)
    blend = await chat.send("!blend @ann; road trip")
    await click_blend(chat, blend, "Join", chat.bob)
    blend, _ = await click_blend(chat, blend, "Join", chat.ann)
    assert blend.embeds[0].title == "road trip + 2 members"
    assert parse_songs(await chat.click_button(blend, "More"))

    assert not find_public_details(chat)
    assert b"So What" not in read_store_files(tmp_path)
    assert b"Hidden" not in read_store_files(tmp_path)
    await chat.send("!unlink")
    assert b"ann_plays" not in read_store_files(tmp_path)


async def test_owner_sees_account_details_in_private(chat, services):
    await link_account(chat, services, [KNOWN_SONG, UNKNOWN_SONG])
    first_page = await chat.send_slash("recommend")
    second_page = await chat.click_button(first_page, "More")
    for page in (first_page, second_page):
        assert page.ephemeral
        assert "playlists with So What" in get_text(page)
        assert "Not found: Hidden Band" in get_text(page)
    assert "in private" in (await chat.send("!profile")).content
    assert "Miles Davis (1)" in get_text(chat.ann.user.dm_channel.last_message)


@pytest.mark.parametrize("command", ["recommend", "profile"])
async def test_deferred_reply_stays_private(chat, services, monkeypatch, command):
    await link_account(chat, services, [KNOWN_SONG])
    read_listening = chat.env.bot.links.fetch_top_songs

    async def read_slowly(*account):
        await asyncio.sleep(600)  # On simcord's clock, as is the timer of the deferral.
        return await read_listening(*account)

    monkeypatch.setattr(chat.env.bot.links, "fetch_top_songs", read_slowly)
    result = await chat.ann.slash(chat.channel, command)
    await chat.env.advance_time(2)
    assert (result.deferred, result.ephemeral) == (True, True)
    await chat.env.advance_time(600)
    assert (result.followups, result.response.ephemeral) == ([], True)
    assert "So What" in get_text(result.response)
    assert len(result.response.attachments) == (command == "profile")


async def test_account_error_is_detailed_only_in_private(chat, services):
    await link_account(chat, services, [KNOWN_SONG])
    services.listenbrainz.queue_response(404, times=4)
    for command in ("recommend", "discover", "profile"):
        assert "slash command" in (await chat.send(f"!{command}")).content
    assert "ListenBrainz" in (await chat.send_slash("recommend")).content
    assert not find_public_details(chat)


async def test_more_on_a_weekly_list_reads_no_account(chat, services):
    await link_account(chat, services, [KNOWN_SONG])
    services.listenbrainz.requests.clear()
    weekly_list = await chat.send("!settings weekly #music", by=chat.admin)
    assert parse_songs(await chat.click_button(weekly_list, "More"))
    assert not services.listenbrainz.requests


async def test_reasons_from_a_link_are_shown_but_not_stored(chat, services, tmp_path):
    link = services.deezer.add_playlist("Mix", [KNOWN_SONG])
    assert "playlists with So What" in get_text(await chat.send(f"!recommend {link}"))
    assert b"So What" not in read_store_files(tmp_path)


async def test_members_leave_a_blend_after_any_forget(start_chat, store_url):
    async with start_chat(memory_url=store_url) as chat:
        carl = chat.add_member("carl")
        blend = await chat.send("!blend @ann; jazz", by=chat.admin)
        for member, song in ((chat.ann, "toxic"), (chat.bob, "africa"), (carl, "dancing queen")):
            await chat.send(f"!like {song}", by=member)
            await click_blend(chat, blend, "Join", member)

        await chat.send("!forget", by=chat.admin)
        blend, _ = await click_blend(chat, blend, "Leave", chat.ann)
        assert (chat.ann.mention in blend.content, chat.bob.mention in blend.content) == (
            False,
            True,
        )
        assert blend.embeds[0].title == "Toto - Africa + ABBA - Dancing Queen"
        assert "with Toxic" not in get_text(blend)

        await chat.send("!forget", by=chat.bob)
        blend, _ = await click_blend(chat, blend, "Leave", chat.bob)
        assert (chat.bob.mention in blend.content, blend.embeds) == (False, [])


async def test_text_from_one_member_is_not_kept(chat, tmp_path):
    for command in ("artists", "artists", "recommend"):
        await chat.send(f"!{command} Qwxz Zzyzx")
    await chat.bob.send_dm("!artists Qwxz Zzyzx")
    assert "Qwxz" not in get_text(await chat.send("!stats", by=chat.admin))
    assert b"qwxz" not in read_store_files(tmp_path).lower()
    assert "of 1 name" in get_text(await chat.send("!memory"))

    await chat.send("!forget")
    await chat.send("!artists Qwxz Zzyzx", by=chat.bob)
    assert "Qwxz" not in get_text(await chat.send("!stats", by=chat.admin))


async def test_forget_reports_and_retries_an_erasure_blocked_by_a_reader(chat, tmp_path):
    await chat.send("!like Toto - Africa")
    with closing(sqlite3.connect(tmp_path / "chat.sqlite")) as reader:
        reader.execute("begin")
        reader.execute("select * from opinions").fetchall()
        reply = await chat.send("!forget")
        assert NOT_ERASED_MESSAGE in reply.content
        assert "Done" not in reply.content
        reader.rollback()
        await chat.env.advance_time(61)
        assert b"Africa" not in read_store_files(tmp_path)


def test_forget_erases_copies_left_by_page_rebalancing(tmp_path):
    generator = random.Random(1)
    with closing(Store(f"sqlite:///{tmp_path}/chat.sqlite")) as store:
        created_at = store.members.ensure_member(0).created_at
        member_ids = [generator.randrange(40) for _ in range(3_000)]
        rows = [
            {"member_id": member_id, "artist": f"<{member_id}>", "created_at": created_at}
            | {"title": f"{index}{'.' * generator.randrange(60)}"}
            for index, member_id in enumerate(member_ids)
        ]
        with store.engine.begin() as connection:
            connection.execute(insert(tables.shown), rows)
        for member_id in generator.sample(range(40), 40):
            assert store.delete_member(member_id)
            assert f"<{member_id}>".encode() not in read_store_files(tmp_path)


def test_slow_vacuum_is_not_repeated_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.store.erasure.SLOW_VACUUM_CPU_SECONDS", 0)
    with closing(Store(f"sqlite:///{tmp_path}/chat.sqlite")) as store:
        store.members.ensure_member(2)
        assert [store.delete_member(1), store.delete_member(2)] == [True, False]
        assert (store.members.find_member(2), store.eraser.is_pending) == (None, True)


async def test_blank_text_gets_one_error_reply(chat):
    for command in ("recommend", "mood", "similar", "artists", "profile", "like", "search"):
        message_count = len(chat.channel.history())
        assert (await chat.send(f'!{command} " "')).content != INTERNAL_ERROR_MESSAGE
        assert len(chat.channel.history()) == message_count + 2


async def test_locked_store_gives_one_message(chat, tmp_path, caplog):
    await chat.send("!mood party")
    engine = chat.env.bot.store.engine
    engine.dispose()
    event.listen(
        engine, "connect", lambda connection, _: connection.execute("pragma busy_timeout = 0")
    )
    with closing(sqlite3.connect(tmp_path / "chat.sqlite")) as writer:
        writer.execute("begin immediate")
        message_count = len(chat.channel.history())
        typed_list = await chat.send("!recommend Toto - Africa; Qwxz Zzyzx - Vvv")
        for reply in (typed_list, await chat.send_slash("mood", words="party")):
            assert (len(parse_songs(reply)), reply.content, reply.components) == (
                10,
                NOT_STORED_MESSAGE,
                [],
            )
        assert "did you mean" in (await chat.send("!recommend Bohemian - Rhaps")).content
        assert (await chat.send("!forget")).content == INTERNAL_ERROR_MESSAGE
        assert len(chat.channel.history()) == message_count + 7
    assert "database is locked" in caplog.text
    caplog.clear()
