"""The buttons under a list, and the feedback that they store."""

import csv
import io
import re

from tests.bot.chat import get_buttons, get_text, parse_artists, parse_songs
from tests.fakes import Song

TOXIC = "Britney Spears - Toxic"


async def test_more_repeats_no_song_for_any_member_or_page(chat):
    for request in (f"recommend {TOXIC}", "mood party", f"similar {TOXIC}", "blend rock; party"):
        first = await chat.send(f"!{request} count:5")
        second = await chat.click_button(first, "More")
        pages = [first, second, await chat.click_button(first, "More", by=chat.bob)]
        pages.append(await chat.click_button(second, "More"))
        assert len({song for page in pages for song in parse_songs(page)}) == 20, request
        assert "`20`" in get_text(pages[-1])


async def test_more_reports_exhausted_list(start_chat, detailed_catalog):
    async with start_chat(detailed_catalog) as chat:
        first = await chat.send("!recommend Artist 1 - Song 1 count:25")
        assert len(parse_songs(await chat.click_button(first, "More"))) == 14
        last = await chat.click_button(first, "More")
    assert "No more songs" in get_text(last)
    assert not last.components


async def test_export_includes_every_page_as_links_csv_and_m3u(start_chat, detailed_catalog):
    async with start_chat(detailed_catalog) as chat:
        reply = await chat.send("!recommend Artist 1 - Song 1 count:15")
        more = await chat.click_button(reply, "More")
        export = await chat.click_button(reply, "Export", by=chat.bob)
        files = {file.filename: (await file.read()).decode() for file in export.attachments}
    listed = [Song(*song) for song in parse_songs(reply) + parse_songs(more)]
    assert export.ephemeral
    assert "\n".join(song.link for song in listed) in export.content
    rows = csv.DictReader(io.StringIO(files["playrec.csv"]))
    assert [row["title"] for row in rows] == [song.title for song in listed]
    assert files["playrec.m3u"].count("#EXTINF") == 30


async def test_buttons_and_store_survive_restart(start_chat, store_url):
    async with start_chat(memory_url=store_url) as chat:
        reply = await chat.send(f"!recommend {TOXIC}")
        menu = await chat.click_button(reply, "Block artist")
        await chat.send("!settings prefix ?", by=chat.admin)
        async with chat.restart_bot():
            assert not set(parse_songs(await chat.click_button(reply, "More"))) & set(
                parse_songs(reply)
            )
            assert (await chat.click_button(reply, "Export")).attachments
            await chat.ann.select(menu, ["0"])
            assert parse_songs(reply)[0][0] not in parse_artists(
                await chat.send(f"?recommend {TOXIC}")
            )


async def test_feedback_affects_only_its_member_until_undone(chat):
    command = f"!recommend {TOXIC}"
    baseline = await chat.send(command)
    first, *_, last = parse_songs(baseline)

    assert "Disliked" in (await chat.select_feedback(baseline, "Dislike", [0])).content
    assert "Blocked" in (await chat.send(f"!block {last[0].upper()}")).content
    personalized = await chat.send(command)
    assert first not in parse_songs(personalized)
    assert last[0] not in parse_artists(personalized)
    assert parse_songs(await chat.send(command, by=chat.bob)) == parse_songs(baseline)

    assert "your block" in (await chat.send("!undo")).content
    [name] = await chat.get_suggestions("undo", "name", "")
    assert "your dislike" in (await chat.send_slash("undo", name=name)).content
    assert parse_songs(await chat.send(command)) == parse_songs(baseline)


async def test_likes_boost_similar_songs(chat):
    jazz = await chat.send("!recommend jazz genre:jazz count:25")
    baseline = await chat.send("!recommend dinner")
    await chat.select_feedback(jazz, "Like", range(5))
    assert parse_songs(await chat.send("!recommend dinner")) != parse_songs(baseline)
    assert parse_songs(await chat.send("!recommend dinner", by=chat.bob)) == parse_songs(baseline)
    for_ann = await chat.send("!recommend")
    assert "For you" in get_text(for_ann)
    assert parse_artists(for_ann) & parse_artists(jazz)


async def test_store_lists_and_forget_erases_member_data(chat):
    reply = await chat.send("!mood party")
    await chat.select_feedback(reply, "Like", range(10))
    await chat.send_slash("like", song="toxic")
    await chat.send("!block Toto", by=chat.bob)

    summary = await chat.send_slash("memory")
    assert summary.ephemeral
    assert TOXIC in get_text(summary)
    assert "1 list and 1 request" in get_text(summary)
    assert "Blocked artists: None" in get_text(summary)
    items = (await summary.attachments[0].read()).decode()
    for line in (
        f"like: {TOXIC}",
        "asked: mood party",
        f"shown: {' - '.join(parse_songs(reply)[0])}",
    ):
        assert line in items
    in_public = (await (await chat.send("!memory")).attachments[0].read()).decode()
    assert {line.partition(":")[0] for line in in_public.splitlines()} == {"like"}

    assert "use undo" in (await chat.send("!forget Toxic")).content
    assert TOXIC in get_text(await chat.send("!memory"))
    await chat.send("!forget")
    assert "Likes: None" in get_text(await chat.send("!memory"))
    assert "no longer remember" in (await chat.click_button(reply, "More")).content
    assert "Toto" in get_text(await chat.send("!memory", by=chat.bob))


async def test_fetched_playlist_is_not_stored(chat, services, tmp_path):
    link = services.deezer.add_playlist("Secret Title", [Song("Toto", "Unheard Outtake")])
    await chat.click_button(await chat.send(f"!recommend {link}"), "More")
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("chat.sqlite*"))
    assert link.encode() in stored
    assert b"Secret Title" not in stored
    assert b"Unheard Outtake" not in stored


def parse_mbids(text):
    return re.search(r"listenbrainz.org/player/\?recording_mbids=([\w,-]+)", text)[1].split(",")


def get_expected_mbids(*pages):
    return [Song(*song).mbid for page in pages for song in parse_songs(page)]


async def test_play_links_cover_all_pages(start_chat, detailed_catalog):
    async with start_chat(detailed_catalog) as chat:
        short = await chat.send("!recommend Artist 1 - Song 1 count:12")
        assert parse_mbids(get_buttons(short)["Play"]["url"]) == get_expected_mbids(short)

        long = await chat.send("!recommend Artist 1 - Song 1 count:13")
        assert parse_mbids(get_text(await chat.click_button(long, "Play"))) == get_expected_mbids(
            long
        )

        more = await chat.click_button(short, "More")
        assert parse_mbids(get_text(await chat.click_button(more, "Play"))) == get_expected_mbids(
            short, more
        )


async def test_play_looks_up_missing_mbids(chat, services):
    first = await chat.send("!recommend party count:25")
    assert "knows none" in (await chat.click_button(first, "Play")).content
    pages = [first, await chat.click_button(first, "More"), await chat.click_button(first, "More")]
    services.labs.songs = [Song(*song) for page in pages for song in parse_songs(page)]
    played = await chat.ann.click(first, label="Play")
    links = [played.response, *played.followups]
    assert [mbid for link in links for mbid in parse_mbids(get_text(link))] == get_expected_mbids(
        *pages
    )
    assert "songs 51 to 75" in get_text(links[-1])


async def test_save_is_idempotent_and_caps_playlist_count(start_chat, detailed_catalog, services):
    services.sign_in()
    services.spotify.add_tracks([Song(f"Artist {n}", f"Song {n}") for n in range(40)])
    async with start_chat(detailed_catalog, saved_playlists=2) as chat:
        reply = await chat.send("!recommend Artist 1 - Song 1")
        saved = await chat.click_button(reply, "Save")
        assert (await chat.click_button(reply, "Save", by=chat.bob)).content == saved.content
        [playlist] = services.spotify.saved
        assert playlist.public
        assert [song.title for song in playlist.rows] == [title for _, title in parse_songs(reply)]
        assert "open.spotify.com/playlist/" in get_buttons(saved)["Open in Spotify"]["url"]
        for number in (10, 20):
            await chat.click_button(
                await chat.send(f"!similar Artist {number} - Song {number}"), "Save"
            )
    assert len(services.spotify.saved) == 2
    assert playlist not in services.spotify.saved


async def test_save_button_is_hidden_by_default(chat):
    assert "Save" not in get_buttons(await chat.send("!mood party"))


async def test_error_alternative_button_keeps_options(chat):
    error_reply = await chat.send("!recommend Bohemian - Rhaps count:3")
    assert len(parse_songs(await chat.click_button(error_reply, "Queen - Bohemian Rhapsody"))) == 3


async def test_ambiguous_request_offers_alternatives(chat):
    reply = await chat.send("!similar creep count:3")
    [other] = [label for label in get_buttons(reply) if label.startswith("Or: ")]
    alternative_reply = await chat.click_button(reply, other, by=chat.bob)
    assert alternative_reply.embeds[0].title == other.removeprefix("Or: ") != reply.embeds[0].title
    assert len(parse_songs(alternative_reply)) == 3
