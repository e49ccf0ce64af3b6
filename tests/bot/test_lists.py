"""The list commands, end to end."""

import re

import pytest

from bot.guide import TOPICS
from playrec_db.methods.registry import METHODS
from playrec_db.query.moods import MOOD_METHODS
from tests.bot.chat import get_text, parse_artists, parse_songs
from tests.fakes import EPISODE, Song, build_songs

TOXIC = "Britney Spears - Toxic"
POP = [Song("Britney Spears", "Toxic"), Song("*NSYNC", "Bye Bye Bye")]
ROCK = [Song("Toto", "Africa"), Song("Fleetwood Mac", "Dreams")]


def get_song_names(track_list):
    return [(track.artist, track.title) for track in track_list.tracks]


@pytest.mark.parametrize(
    ("command", "field", "text", "expected"),
    [
        ("recommend", "seeds", TOXIC, TOXIC),
        ("mood", "words", "danceability -acousticness", "danceability -acousticness"),
        ("similar", "song", TOXIC, f"Similar to\n{TOXIC}"),
        ("blend", "playlists", f"{TOXIC}; Toto - Africa", "% alike"),
        ("path", "songs", f"{TOXIC}; Toto - Africa", "`10` [Africa]"),
        ("profile", "playlist", f"{TOXIC}; Toto - Africa", "Toto (1)"),
        ("artists", "name", "toto", "Journey"),
        ("search", "words", "britney tox", "[Toxic]"),
    ],
)
async def test_prefix_mention_and_slash_give_same_answer(chat, command, field, text, expected):
    typed = get_text(await chat.send(f"!{command} {text}"))
    assert expected in typed
    assert (
        get_text(await chat.send(f"{chat.env.bot.user.mention} {command.title()} {text}")) == typed
    )
    assert get_text(await chat.send_slash(command, **{field: text})) == typed


async def test_every_method_matches_library(chat, monkeypatch):
    # The day's shuffle would make the outcome depend on the date.
    monkeypatch.setattr("playrec_db.recommend.boosts._MAX_SHUFFLE_NOISE", 0)
    catalog = chat.env.bot.catalog
    for method in METHODS:
        reply = await chat.send(f"!recommend method:{method} {TOXIC} count:7")
        assert parse_songs(reply) == get_song_names(catalog.recommend(TOXIC, n=7, method=method)), (
            method
        )
    for method in MOOD_METHODS:
        reply = await chat.send_slash("mood", words="energy -valence", method=method)
        assert parse_songs(reply) == get_song_names(
            catalog.mood("energy -valence", method=method)
        ), method


async def test_options_become_constraints(chat):
    expected = chat.env.bot.catalog.recommend(
        "party",
        per_artist=1,
        adventure=0.5,
        exclude=["Tyler, The Creator", "Rihanna"],
        genre="hip hop",
        mood="chill -tempo",
    )
    typed = await chat.send(
        "!recommend party per_artist:1 adventure:0.5 without:tyler, the creator, rihanna "
        "genre:hip hop mood:chill -tempo"
    )
    assert (
        parse_songs(typed)
        == get_song_names(expected)
        != parse_songs(await chat.send("!recommend party"))
    )
    assert typed.embeds[0].title == expected.understood


async def test_unmatched_seeds_are_listed(chat):
    reply = await chat.send(f"!recommend {TOXIC}; Zzyzx - Qwxz")
    assert "Not found: Zzyzx - Qwxz" in get_text(reply)


async def test_mood_shuffle_is_stable_per_member(chat):
    ann_songs = parse_songs(await chat.send("!mood party"))
    assert ann_songs == parse_songs(await chat.send("!mood party"))
    assert set(ann_songs) != set(parse_songs(await chat.send("!mood party", by=chat.bob)))


async def test_clean_and_years_filter_the_list(start_chat, detailed_catalog):
    async with start_chat(detailed_catalog) as chat:
        reply = await chat.send_slash(
            "recommend", seeds="Artist 20 - Song 20", clean=True, years="80s"
        )
    assert {title for _, title in parse_songs(reply)} == {f"Song {n}" for n in range(10, 20, 2)}


async def test_each_link_type_is_read(start_chat, services):
    services.sign_in()
    spotify = services.spotify
    playlist = spotify.add_playlist("Long", [*build_songs(120), EPISODE, *POP])
    spotify.has_top_tracks = True
    async with start_chat() as chat:
        reply = await chat.send(f"!recommend <{playlist}>")
        assert "“Long”" in get_text(reply)
        assert "Recognised 2 of 122" in get_text(reply)
        assert "episode" in get_text(reply)
        for text in (
            spotify.add_album("Album", POP),
            spotify.add_artist("Artist", POP),
            services.short_links.add(spotify.add_playlist("Short", POP)),
            services.deezer.add_playlist("Deezer", POP),
            "\n".join(song.link for song in POP),
        ):
            assert "Recognised 2 of 2" in get_text(await chat.send(f"!recommend {text}")), text


async def test_unreadable_link_reports_cause(start_chat, services):
    services.sign_in()
    private = services.spotify.add_playlist("Diary", POP, public=False)
    async with start_chat() as chat:
        error_reply = get_text(await chat.send(f"!recommend {private}"))
        assert "private" in error_reply
        assert "Diary" not in error_reply
        elsewhere = await chat.send_slash(
            "recommend", seeds=f"{services.untrusted_host.url}/playlist"
        )
        assert "links can be read" in elsewhere.content
        assert elsewhere.ephemeral
    assert not services.untrusted_host.requests


async def test_attached_export_is_used_as_seeds(chat):
    export = ("mix.csv", b"Track Name,Artist Name(s)\nToxic,Britney Spears\nAfrica,Toto\n")
    attached = await chat.send("!recommend", attachments=[export])
    assert "Recognised 2 of 2" in get_text(attached)
    assert parse_songs(await chat.send_slash("recommend", file=export)) == parse_songs(attached)
    assert len(parse_songs(await chat.click_button(attached, "More"))) == 10


async def test_invalid_attachments_are_rejected(chat):
    picture = await chat.send("!recommend", attachments=[("cat.png", b"\x89PNG\r\n\x1a\n\0\0")])
    assert "cat.png" in picture.content
    huge = await chat.send("!recommend", attachments=[("all.txt", b"a - b\n" * 1_500_000)])
    assert "MB" in huge.content


async def test_blend_includes_artists_for_both_playlists(chat, services):
    pop, rock = services.deezer.add_playlist("Pop", POP), services.deezer.add_playlist("Rock", ROCK)
    blend = await chat.send(f"!blend {pop} and {rock}")
    assert re.search("“Pop” \\+ .*“Rock”", get_text(blend))
    for side in (pop, rock):
        assert parse_artists(blend) & parse_artists(await chat.send(f"!recommend {side}"))


async def test_profile_attaches_chart(chat):
    reply = await chat.send(f"!profile {TOXIC}\nToto - Africa")
    assert "Type:" in get_text(reply)
    [chart] = reply.attachments
    assert reply.embeds[0].image.url.endswith(chart.filename)
    assert (await chart.read()).startswith(b"\x89PNG")


async def test_invalid_command_reply_names_next_step(chat):
    for text, advice in [
        ("!recommend", "Give me a song"),
        ("!recommend party count:26", "from 1 to 25"),
        ("!recommend party adventure:2", "From -1"),
        ("!recommend party adventure:nan", "from -1"),
        ("!recommend party method:magic", "choose from best"),
        ("!recommend party years:recent", "80s"),
        ("!recommend party without:Rihan", "Did you mean Rihanna?"),
        ("!mood", "Name a mood"),
        ("!path Toto - Africa", "two songs"),
        ("!search zzyzx", "no song"),
        ("!link", "Try `!link listenbrainz NAME`"),
        ("!link lastfm", "Last.fm user name"),
        ("!similar", "Name one song"),
        ("!similar Zzyzx - Qwxz", "Qwxz"),
        ("!blend party", "2 to 8"),
        ("!profile", "`/link`"),
        ("!like", "Try `!like"),
    ]:
        assert advice in (await chat.send(text)).content, text


async def test_help_covers_every_command(chat):
    command_names = {command.name for command in chat.env.bot.commands}
    assert {*TOPICS} == {"options", "replies", *command_names}
    assert get_text(await chat.send(chat.env.bot.user.mention)) == get_text(
        await chat.send("!help")
    )
    for topic in ("blend", "!Blend", "blnd"):
        assert "Join button" in get_text(await chat.send(f"!help {topic}"))


@pytest.mark.parametrize("name", ["demo_catalog", "detailed_catalog"])
async def test_every_help_example_succeeds_on_its_catalog(start_chat, services, request, name):
    services.use_keys()
    catalog = request.getfixturevalue(name)
    async with start_chat(catalog) as chat:
        plays = [Song(*song) for song in parse_songs(await chat.send("!recommend method:popular"))]
        services.lastfm.add_user("NAME", plays)
        services.listenbrainz.add_user("NAME", plays)
        await chat.send(f"!like {plays[0].artist} - {plays[0].title}", by=chat.admin)
        texts = [get_text(await chat.send(f"!help {topic}")) for topic in ("", *TOPICS)]
        examples = [example for text in texts for example in re.findall(r"`!(.+?)`", text)]
        assert ("mood party" in examples) == (name == "demo_catalog")
        # Those that undo something come after what they undo.
        last = ("settings unblock", "undo", "unlink", "forget")
        for example in sorted(
            {*examples},
            key=lambda example: (example.startswith(last), example == "forget", example),
        ):
            reply = await chat.send(f"{chat.env.bot.user.mention} {example}", by=chat.admin)
            assert not chat.env.errors, (example, get_text(reply))


async def test_autocomplete_suggests_values(chat):
    assert TOXIC in await chat.get_suggestions("similar", "song", "britney tox")
    seeds = await chat.get_suggestions("recommend", "seeds", "Toto - Africa; toxi")
    assert seeds[:2] == ["Toto - Africa; toxi", f"Toto - Africa; {TOXIC}"]
    assert await chat.get_suggestions("mood", "words", "party -aco") == ["party -acousticness"]
    assert len(await chat.get_suggestions("recommend", "mood", "")) == 25
    assert await chat.get_suggestions("recommend", "without", "Toto, beyonce") == ["Toto, Beyoncé"]
    assert await chat.get_suggestions("recommend", "seeds", POP[0].link) == []


async def test_bot_or_role_mention_invokes_recommend(chat):
    [role] = [role for role in chat.env.bot.get_guild(chat.guild.id).me.roles if role.managed]
    expected = parse_songs(await chat.send("!recommend road trip count:3"))
    for mention in (chat.env.bot.user.mention, role.mention):
        assert parse_songs(await chat.send(f"{mention} road trip count:3")) == expected
        assert parse_songs(await chat.send(f"{mention} recommend road trip count:3")) == expected


async def test_mention_text_may_start_with_command_name(chat):
    mention = chat.env.bot.user.mention
    for text in ("like Toto but upbeat count:3", "like africa count:3", "help me sleep count:3"):
        listed = parse_songs(await chat.send(f"{mention} {text}"))
        assert len(listed) == 3
        assert listed == parse_songs(await chat.send(f"!recommend {text}"))
    assert "Journey" in get_text(await chat.send(f"{mention} artists like toto"))


async def test_mood_accepts_free_text(chat):
    reply = await chat.send("!mood study")
    assert len(parse_songs(reply)) == 10
    assert reply.embeds[0].title == chat.env.bot.catalog.mood("study").understood


async def test_typo_gets_suggestion_and_unknown_command_is_ignored(chat):
    for typo, command in {"recomend x": "recommend", "hlep": "help", "Similiar": "similar"}.items():
        assert (await chat.send(f"!{typo}")).content == f"Did you mean `!{command}`?"
    assert (
        "Did you mean" in (await chat.send(f"{chat.env.bot.user.mention} reccomend jazz")).content
    )
    assert "Did you mean `" not in get_text(
        await chat.send(f"{chat.env.bot.user.mention} moody jazz")
    )
    other_commands = (
        "play skip ban kick mod status rank lock unlock clock food hello ping queue leave !!"
    )
    for word in other_commands.split():
        assert await chat.send(f"!{word}") is None, word
