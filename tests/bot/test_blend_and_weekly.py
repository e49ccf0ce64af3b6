"""Blends of members, and a server's weekly list."""

import asyncio
from datetime import UTC, datetime, timedelta

import discord
import pytest

from bot.store.servers import LEASE_DURATION, WeeklyPostRepository
from bot.weekly import HEADING, post_if_due
from tests.bot.chat import click_blend, get_buttons, get_text, parse_artists, parse_songs
from tests.fakes import Song


async def test_blend_includes_only_joined_members(start_chat, services, store_url):
    services.listenbrainz.add_user("bob", [Song("Miles Davis", "So What")])
    async with start_chat(memory_url=store_url) as chat:
        await chat.send("!like Britney Spears - Toxic")
        await chat.send("!link listenbrainz bob", by=chat.bob)
        await chat.send("!like Metallica - Enter Sandman", by=chat.admin)
        blend = await chat.send(
            f"!blend {chat.ann.mention}; {chat.bob.mention} count:6", by=chat.admin
        )
        assert not blend.embeds

        _, ephemeral_text = await click_blend(chat, blend, "Join", chat.add_member("new"))
        assert "don't know your taste" in ephemeral_text
        blend, _ = await click_blend(chat, blend, "Join", chat.ann)
        assert (chat.ann.mention in blend.content, blend.embeds) == (True, [])
        assert "already" in (await click_blend(chat, blend, "Join", chat.ann))[1]

        async with chat.restart_bot():
            blend, _ = await click_blend(chat, blend, "Join", chat.bob)
            expected = chat.env.bot.catalog.blend(
                "Britney Spears - Toxic", "Miles Davis - So What", n=6
            )
            assert parse_songs(blend) == [(track.artist, track.title) for track in expected.tracks]
            assert f"{expected.likeness:.0%} alike" in get_text(blend)
            more = await chat.click_button(blend, "More", by=chat.admin)
            assert len(set(parse_songs(more)) - set(parse_songs(blend))) == 6
            assert "Sandman" not in get_text(blend) + get_text(more)
            assert "joined 1 blend" in get_text(await chat.send("!memory"))

            assert "not in this" in (await click_blend(chat, blend, "Leave", chat.admin))[1]
            blend, _ = await click_blend(chat, blend, "Leave", chat.ann)
            assert (chat.ann.mention in blend.content, blend.embeds) == (False, [])
            assert "Toxic" not in get_text(await chat.click_button(more, "More"))


async def test_blend_applies_all_blocks_and_drops_deleted_members(chat):
    await chat.send("!like Toto - Africa")
    await chat.send("!like Fleetwood Mac - Dreams", by=chat.bob)
    await chat.send("!block Journey")
    blend = await chat.send("!blend")
    assert list(get_buttons(blend)) == ["Join", "Leave"]
    await click_blend(chat, blend, "Join", chat.ann)
    blend, _ = await click_blend(chat, blend, "Join", chat.bob)
    assert len(parse_songs(blend)) == 10
    assert "Journey" not in parse_artists(blend)

    await chat.send("!forget", by=chat.bob)
    assert "no longer remember" in (await chat.click_button(blend, "Export")).content
    assert not parse_songs(await chat.click_button(blend, "More"))


async def test_member_can_be_blended_with_text(chat):
    await chat.send("!like Toto - Africa")
    blend, _ = await click_blend(chat, await chat.send("!blend @ann; jazz"), "Join", chat.ann)
    assert "% alike" in get_text(blend)


def get_weekly_lists(chat):
    return [message for message in chat.channel.history() if message.content == HEADING]


async def post_weekly_list(chat, now):
    await post_if_due(chat.env.bot, chat.env.bot.get_guild(chat.guild.id), now)


async def test_weekly_list_posts_once_per_week_without_repeats(start_chat, store_url):
    async with start_chat(memory_url=store_url) as chat:
        await chat.send("!settings weekly #music road trip", by=chat.admin)
        [first] = get_weekly_lists(chat)
        async with chat.restart_bot():
            await chat.env.advance_time(601)
            assert len(get_weekly_lists(chat)) == 1
            next_week = datetime.now(UTC) + timedelta(weeks=1)
            await asyncio.gather(
                *(post_weekly_list(chat, next_week + timedelta(seconds=n)) for n in range(4))
            )
            _, second = get_weekly_lists(chat)
            assert len(set(parse_songs(second)) - set(parse_songs(first))) == 10
            assert len(parse_songs(await chat.click_button(second, "More"))) == 10

            await chat.send("!settings weekly off", by=chat.admin)
            await post_weekly_list(chat, next_week + timedelta(weeks=1))
            assert len(get_weekly_lists(chat)) == 2


@pytest.mark.parametrize(
    "step", [(discord.TextChannel, "send"), (WeeklyPostRepository, "mark_sent")]
)
async def test_crash_while_posting_leaves_one_weekly_list(chat, monkeypatch, step):
    def raise_error(*_, **__):
        raise OSError

    await chat.env.bot.update_server_settings(chat.guild.id, weekly_channel_id=chat.channel.id)
    # On the simulated clock, which the ids of messages follow.
    now = (await chat.send("!help")).created_at - timedelta(seconds=1)
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(*step, raise_error)
        await post_weekly_list(chat, now)
    for delay in (LEASE_DURATION / 2, LEASE_DURATION * 2, LEASE_DURATION * 4):
        await post_weekly_list(chat, now + delay)
    assert len(get_weekly_lists(chat)) == 1


async def test_invalid_weekly_setting_is_reported_and_not_saved(chat):
    muted = discord.PermissionOverwrite(send_messages=False)
    chat.guild.create_text_channel("rules", overwrites={chat.guild.default_role: muted})
    for text, advice in [
        ("#rules", "Send Messages"),
        ("#nowhere", "no channel"),
        ("#music zzyzx", "zzyzx"),
    ]:
        assert advice in (await chat.send(f"!settings weekly {text}", by=chat.admin)).content
    assert "Weekly list: Off" in get_text(await chat.send("!settings", by=chat.admin))
