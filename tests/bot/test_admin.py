"""The server settings."""

import discord

from tests.bot.chat import get_text, parse_artists, parse_songs


async def test_settings_require_manage_server_permission(chat):
    for text in ("!settings", "!settings prefix ?", "!settings block Toto"):
        assert "Manage Server" in (await chat.send(text)).content
    assert "settings prefix" not in chat.ann.available_commands(chat.channel)
    await chat.admin.send_dm("!settings clean on")
    assert "Manage Server" in chat.admin.user.dm_channel.last_message.content
    assert "Prefix: !" in get_text(await chat.send_slash("settings show", by=chat.admin))


async def test_prefix_applies_to_one_server(chat):
    assert "1 to 5" in (await chat.send("!settings prefix much too long", by=chat.admin)).content
    await chat.send_slash("settings prefix", by=chat.admin, prefix="pr!")
    assert await chat.send("!help") is None
    assert "`pr!mood party`" in get_text(await chat.send("pr!help"))

    other = chat.env.create_guild("Other")
    visitor = other.add_member(chat.ann.user)
    assert await chat.send("!help", by=visitor, channel=other.create_text_channel("general"))


async def test_commands_are_restricted_to_allowed_channels(chat):
    general = chat.guild.create_text_channel("general")
    earlier = await chat.send("!mood party", channel=general)
    await chat.send(f"!settings channels {chat.channel.mention}", by=chat.admin)

    assert await chat.send("!mood party")
    assert await chat.send("!mood party", channel=general) is None
    rejection = (await chat.ann.slash(general, "mood", words="party")).response
    assert (rejection.ephemeral, rejection.content) == (
        True,
        f"On this server I answer only in {chat.channel.mention}.",
    )
    assert (await chat.click_button(earlier, "More")).content == rejection.content

    await chat.env.bot.get_channel(chat.channel.id).create_thread(
        name="picks", type=discord.ChannelType.public_thread
    )
    [picks] = chat.channel.threads
    assert parse_songs(await chat.send("!mood party", channel=picks))

    assert "no channel" in (await chat.send("!settings channels nowhere", by=chat.admin)).content
    await chat.send("!settings channels all", by=chat.admin, channel=general)
    assert await chat.send("!mood party", channel=general)


async def test_server_blocks_and_clean_filter_apply_to_all_lists(start_chat, detailed_catalog):
    command = "!recommend Artist 20 - Song 20 count:25 clean:no"
    async with start_chat(detailed_catalog) as chat:
        before = await chat.send(command)
        await chat.send("!settings clean on", by=chat.admin)
        await chat.send_slash("settings block", by=chat.admin, artist="artist 18, Artist 22")
        allowed = {f"Artist {number}" for number in range(0, 40, 2) if number not in (18, 20, 22)}
        # The playlists form a ring, whose far side is unrelated to the seed and stays out.
        nearest = {f"Artist {number}" for number in (14, 16, 24, 26)}
        assert nearest <= parse_artists(await chat.send(command)) <= allowed
        assert parse_artists(await chat.click_button(before, "More")) <= allowed

        await chat.send("!settings clean off", by=chat.admin)
        for name in await chat.get_suggestions("settings unblock", "artist", "", by=chat.admin):
            await chat.send(f"!settings unblock {name}", by=chat.admin)
        assert parse_songs(await chat.send(command)) == parse_songs(before)


async def test_clean_setting_reports_coverage_and_filters_lookups(start_chat, detailed_catalog):
    async with start_chat(detailed_catalog) as chat:
        assert "20 of my 40" in get_text(await chat.send("!settings clean on", by=chat.admin))
        await chat.send("!settings block Artist 12", by=chat.admin)
        artists = parse_artists(await chat.send("!search song 1"))
        assert artists == {f"Artist {number}" for number in (10, 14, 16, 18)}
        similar = get_text(await chat.send("!artists Artist 11"))
        assert "Artist 12" not in similar
        assert "**Artist 13**\n" in similar
        assert "[Song 10]" in similar
