"""Follow-ups in Discord: replies, later mentions, ranks in feedback, and their stored context."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select, update

from bot.recent_pages import FOLLOW_UP_TIMEOUT
from bot.store import tables
from bot.store.history import HISTORY_RETENTION
from bot.stored_request import StoredRequest
from playrec_db.types import Constraints, Context, FeatureRange, RequestKind, Subject
from tests.bot.chat import get_text, parse_artists, parse_songs, read_store_files
from tests.fakes import Song


def mention(chat, text):
    return f"<@{chat.env.bot.user.id}> {text}"


def get_title(reply):
    return reply.embeds[0].title


def list_feedback(chat, member):
    return {one.name for one in chat.env.bot.store.feedback.list_feedback(member.id)}


def dump_requests(chat):
    with chat.env.bot.store.engine.connect() as connection:
        return json.dumps([*connection.scalars(select(tables.requests.c.request))])


async def test_reply_by_any_member_continues_list_and_keeps_buttons(chat):
    first = await chat.send("!recommend Toto - Africa")
    _, title = parse_songs(first)[2]
    second = await chat.send("more like #3, but no Queen", by=chat.bob, reply_to=first)
    assert title in get_title(second) and "without Queen" in get_title(second)
    async with chat.restart_bot():
        third = await chat.click_button(second, "More")
        export = await chat.click_button(third, "Export")
        explanation = await chat.send("why #12?", reply_to=third)
        by_ordinal = await chat.send("why the second one?", reply_to=third)
    songs = [song for page in (first, second, third) for song in parse_songs(page)]
    assert len(songs) == len(set(songs)) == 30
    assert "Queen" not in parse_artists(second) | parse_artists(third)
    assert export.attachments
    assert parse_songs(third)[1][0] in explanation.content and not explanation.embeds
    assert by_ordinal.content == explanation.content


async def test_mention_follows_only_own_recent_list_in_same_channel(chat):
    other_channel = chat.guild.create_text_channel("other")
    await chat.send("!recommend Toto - Africa")
    assert "no previous" in (await chat.send(mention(chat, "#2"), by=chat.bob)).content
    assert "no previous" in (await chat.send(mention(chat, "#2"), channel=other_channel)).content
    added = await chat.send(mention(chat, "add some Miles Davis"))
    assert "Africa" in get_title(added) and "Miles Davis" in parse_artists(added)
    assert get_title(await chat.send(mention(chat, "Metallica"))) == "Metallica"
    await chat.env.advance_time(FOLLOW_UP_TIMEOUT.total_seconds() + 1)
    assert "no previous" in (await chat.send(mention(chat, "#2"))).content


async def test_later_years_override_earlier_ones(start_chat, detailed_catalog):
    async with start_chat(detailed_catalog) as chat:
        await chat.send("!recommend Artist 20 - Song 20 years:80s count:3")
        nineties, newer, older = [
            [1970 + int(title.split()[1]) for _, title in parse_songs(reply)]
            for reply in [await chat.send(mention(chat, one)) for one in ("90s", "newer", "older")]
        ]
    assert len(nineties) == 3 and all(1990 <= year <= 1999 for year in nineties)
    assert min(newer) > sorted(nineties)[1] and max(older) < sorted(newer)[1]


async def test_every_help_example_of_a_reply_succeeds(chat):
    first = await chat.send("!recommend Toto - Africa")
    examples = re.findall("`(.+?)`", get_text(await chat.send("!help replies")))
    assert "faster" in examples and "newer" not in examples
    for example in examples:
        reply = await chat.send(example, reply_to=first)
        expected = "#2 is " if example == "why #2?" else "Toto - Africa"
        assert expected in get_text(reply), example


async def test_other_replies_are_ignored(chat):
    first = await chat.send("!recommend Toto - Africa")
    assert await chat.send(f"<@{chat.bob.id}> look", reply_to=first) is None
    assert await chat.send("more", reply_to=await chat.bob.send(chat.channel, "hi")) is None


async def test_feedback_by_rank(chat):
    assert "no recent list" in (await chat.send("!like 3")).content
    first = await chat.send("!recommend Toto - Africa")
    names = [f"{artist} - {title}" for artist, title in parse_songs(first)]
    await chat.send("!like 3")
    await chat.send("!dislike 2 5", by=chat.bob, reply_to=first)
    assert "from 1 to 10" in (await chat.send("!like 4 12")).content
    assert list_feedback(chat, chat.ann) == {names[2]}
    assert list_feedback(chat, chat.bob) == {names[1], names[4]}


async def test_mention_with_like_stores_no_feedback(chat):
    assert "Africa" in get_title(await chat.send(mention(chat, "like africa")))
    assert parse_songs(await chat.send(mention(chat, "like 3")))
    assert "in full" in (await chat.send(mention(chat, "block metalica"))).content
    assert not list_feedback(chat, chat.ann)


async def test_reply_to_link_uses_it_and_stores_nothing_fetched(chat, services, tmp_path):
    songs = [Song("Toto", "Africa"), Song("Unlisted Band", "Unlisted Song")]
    link = services.deezer.add_playlist("Unlisted Title", songs)
    shared = await chat.bob.send(chat.channel, f"listen to {link} lol")
    first = await chat.send(mention(chat, "more like this"), reply_to=shared)
    second = await chat.send("more", reply_to=first)
    assert "Unlisted Title" in get_title(first) and "Unlisted Title" in get_title(second)
    assert b"Unlisted" not in read_store_files(tmp_path)
    chatter = await chat.bob.send(chat.channel, "good morning")
    assert "no link" in (await chat.send(mention(chat, "more like this"), reply_to=chatter)).content


async def test_without_message_content_intent(start_chat):
    async with start_chat(message_content=False) as chat:
        first = await chat.send(mention(chat, "Toto - Africa"))
        second = await chat.send(mention(chat, "more"), by=chat.bob, reply_to=first)
        assert "Africa" in get_title(second)
        shared = await chat.bob.send(chat.channel, "https://www.deezer.com/track/1")
        refusal = await chat.send(mention(chat, "more like this"), reply_to=shared)
        assert "paste the link" in refusal.content


async def test_other_member_gets_neither_likes_nor_files(chat):
    await chat.send("!like Toto - Africa")
    personal = await chat.send("!recommend")
    assert "your likes" in get_title(await chat.send("more", reply_to=personal))
    attachment = ("mine.csv", b"artist,title\nToto,Africa\nUnlisted Band,Unlisted Song\n")
    from_file = await chat.send("!recommend", attachments=[attachment])
    for previous in (personal, from_file):
        reply = await chat.send("more", by=chat.bob, reply_to=previous)
        assert get_title(reply) == "10 listed songs" and "Unlisted" not in get_text(reply)
    assert "Unlisted" not in json.dumps(chat.env.bot.store.history.list_requests(chat.bob.id))


async def test_follow_up_to_linked_account_is_redacted(chat, services, tmp_path):
    songs = [Song("Toto", "Africa"), Song("Unlisted Band", "Unlisted Song")]
    services.listenbrainz.add_user("ann_plays", songs)
    await chat.send_slash("link", service="listenbrainz", name="ann_plays")
    first = await chat.send("!recommend")
    replies = [
        await chat.send(text, by=member, reply_to=first)
        for member in (chat.ann, chat.bob)
        for text in ("add some Miles Davis", "why #1?")
    ]
    assert get_title(replies[0]).endswith("Miles Davis + your taste")
    for secret in ("Unlisted", "Africa", "ann_plays"):
        assert secret not in "".join(map(get_text, replies)) + dump_requests(chat)


async def test_forget_erases_context_in_follow_ups_of_others(chat, tmp_path):
    first = await chat.send("!recommend Toto - Africa; Zzyzx - Qwfp")
    second = await chat.send("more", by=chat.bob, reply_to=first)
    third = await chat.send("more", by=chat.admin, reply_to=second)
    assert dump_requests(chat).count("Zzyzx") == 3
    await chat.send("!forget")
    assert b"Zzyzx" not in read_store_files(tmp_path)
    assert "no longer remember" in (await chat.send("more", by=chat.bob, reply_to=third)).content
    assert get_title(await chat.send(mention(chat, "Metallica"), by=chat.bob)) == "Metallica"


async def test_follow_up_expires_with_first_request(chat):
    store, now = chat.env.bot.store, datetime.now(UTC)
    first = await chat.send("!recommend Toto - Africa")
    with store.engine.begin() as connection:
        connection.execute(update(tables.requests).values(created_at=now - HISTORY_RETENTION))
    await chat.send("more", reply_to=first)
    assert len(store.history.list_requests(chat.ann.id)) == 2
    store.delete_expired_rows(now + timedelta(hours=1))
    assert not store.history.list_requests(chat.ann.id)


@pytest.mark.parametrize("has_context", [False, True])
def test_feature_ranges_round_trip(has_context):
    constraints = Constraints(features=(FeatureRange("tempo", 120, None),))
    context = Context((Subject(("Toto",)),), constraints) if has_context else None
    request = StoredRequest(RequestKind.RECOMMEND, "x", constraints=constraints, context=context)
    restored = StoredRequest.from_json(json.loads(json.dumps(request.to_json())))
    assert restored == request and restored.constraints.features[0].minimum == 120
