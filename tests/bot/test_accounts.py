"""Personal lists: linked accounts, discover, and the service that song links open in."""

from datetime import timedelta

import pytest

from bot.store.servers import get_week_start
from tests.bot.chat import get_text, parse_artists, parse_songs
from tests.fakes import Song

ROCK = [Song("Toto", "Africa"), Song("Journey", "Don't Stop Believin'"), Song("Nobody", "Outtake")]


@pytest.mark.parametrize(("typed", "service"), [("last.fm", "lastfm"), ("ListenBrainz",) * 2])
async def test_seedless_commands_use_linked_account(start_chat, services, tmp_path, typed, service):
    services.use_keys()
    getattr(services, service.lower()).add_user("ann_b", ROCK)
    async with start_chat() as chat:
        assert "Linked" not in (await chat.send(f"!link {typed} nobody")).content
        assert "Linked **ann\\_b**" in (await chat.send(f"!link {typed} ann_b")).content

        seeded_reply = await chat.send("!recommend Toto - Africa; Journey - Don't Stop Believin'")
        personal_reply = await chat.send("!recommend")
        assert len(set(parse_songs(personal_reply)) & set(parse_songs(seeded_reply))) >= 8
        assert "from your listening" in get_text(personal_reply)
        assert "Toto (1)" in get_text(await chat.send_slash("profile"))
        assert "ann\\_b" in get_text(await chat.send_slash("memory"))
        assert "don't know your taste" in (await chat.send("!recommend", by=chat.bob)).content

        await chat.send("!discover")
        assert b"Outtake" not in b"".join(f.read_bytes() for f in tmp_path.glob("chat.sqlite*"))
        await chat.send("!unlink")
        assert "don't know your taste" in (await chat.send("!recommend")).content


async def test_discover_excludes_heard_songs_and_is_cached_for_a_week(
    start_chat, services, store_url, monkeypatch
):
    services.use_keys()
    async with start_chat(memory_url=store_url) as chat:
        assert "don't know your taste" in (await chat.send("!discover")).content
        top_songs = parse_songs(
            await chat.send("!recommend Toto - Africa per_artist:1", by=chat.bob)
        )
        services.lastfm.add_user("ann", ROCK[:1], older=[Song(*song) for song in top_songs[:5]])
        await chat.send_slash("link", service="lastfm", name="ann")
        shown = parse_songs(await chat.send("!recommend Journey - Don't Stop Believin'"))

        reply = await chat.send("!discover")
        first = parse_songs(reply)
        assert len(first) == 10
        assert not set(first) & {*top_songs[:5], *shown, ("Toto", "Africa")}
        await chat.select_feedback(reply, "Dislike", [0])
        async with chat.restart_bot():
            assert parse_songs(await chat.send_slash("discover")) == first[1:]
            monkeypatch.setattr(
                "bot.cogs.music.get_week_start",
                lambda now: get_week_start(now + timedelta(weeks=1)),
            )
            second = parse_songs(await chat.send("!discover"))
            assert len(second) == 10
            assert not set(second) & {*first, *top_songs[:5], *shown}

            await chat.send(f"!settings block {second[0][0]}", by=chat.admin)
            assert second[0][0] not in parse_artists(await chat.send("!discover"))


async def test_link_accepts_profile_url(chat, services):
    services.listenbrainz.add_user("ann", ROCK)
    assert "Linked **ann**" in (await chat.send("!link https://listenbrainz.org/user/ann/")).content
    await chat.send(f"!link {services.untrusted_host.url}/user/ann")
    await chat.send(f"!link listenbrainz {services.untrusted_host.url}/user/ann")
    assert not services.untrusted_host.requests


async def test_link_service_is_per_member(chat):
    assert "Apple Music" in (await chat.send("!service Apple Music")).content
    await chat.click_button(await chat.send("!service", by=chat.bob), "YouTube Music", by=chat.bob)
    assert "`deezer`" in (await chat.send("!service winamp")).content
    for member, host in (
        (chat.ann, "music.apple.com"),
        (chat.bob, "music.youtube.com"),
        (chat.admin, "open.spotify.com"),
    ):
        assert get_text(await chat.send("!mood party", by=member)).count(host) == 10
    assert "open in Apple Music" in get_text(await chat.send("!memory"))


async def test_like_of_unknown_song_uses_its_artist(chat):
    liked = await chat.send("!like Miles Davis - An Unheard Outtake")
    assert "Miles Davis - An Unheard Outtake" in liked.content
    jazz = parse_artists(await chat.send("!recommend jazz genre:jazz count:25", by=chat.bob))
    assert len(parse_artists(await chat.send("!recommend")) & jazz) >= 3
    assert "don't know that artist yet" in (await chat.send("!like Zzyzx - Qwxz")).content
    assert "Liked" not in (await chat.send("!like zzyzx")).content
