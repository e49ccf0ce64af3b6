"""Escaping and length limits of embeds."""

import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from bot.embeds import build_list_embeds
from bot.markdown import (
    count_utf16_units,
    escape_markdown,
    escape_message,
    format_link,
    truncate_line,
)
from playrec_db.types import Answer, SeedCounts, Track

names = st.builds(str.__mul__, st.text("aé*_[]()\\`🔥봄\n ", max_size=6), st.integers(1, 60))


@pytest.mark.parametrize(
    ("title", "markup"),
    [
        ("Hey Ya! (Radio Mix)", "[Hey Ya! (Radio Mix)](url)"),
        ("*NSYNC", r"\*NSYNC [(listen)](url)"),
        ("[x](y)", r"\[x\](y) [(listen)](url)"),
        ("<@1> ||a||", r"\<\@1\> \|\|a\|\| [(listen)](url)"),
        ("https://x.example", r"https\://x.example [(listen)](url)"),
        ("will.i.am 🔥", "will.i.am 🔥 [(listen)](url)"),
    ],
)
def test_title_with_markup_stays_outside_link_label(title, markup):
    assert format_link(title, "url", 70) == markup


def test_escape_message_preserves_code_spans():
    assert (
        escape_message("No *NSYNC; give `A_B - C` or `", 99) == r"No \*NSYNC; give `A_B - C` or \`"
    )


@given(names | st.text())
def test_escaped_text_renders_as_original(text):
    escaped = escape_markdown(text, 50)
    assert re.sub(r"\\(\W|_)", r"\1", escaped) == truncate_line(text, 50)
    assert not re.search(r"[*_~|`<\[\n]", re.sub(r"\\.", "", escaped))
    assert count_utf16_units(escaped) <= 100


@example("*" * 99, "*" * 99, "*" * 300, 25, None)
@given(
    names, names, names, st.integers(0, 25), st.sampled_from([None, "spotify:track:" + "a" * 22])
)
def test_list_embeds_hold_every_song_within_limits(title, artist, words, count, uri):
    tracks = (Track(uri, title, artist, "key", 1.0, words),) * count
    answer = Answer(tracks, SeedCounts(5, 1, 1, 1, 2), words, (title,) * 9, (), (words,) * 9, 0.5)

    embeds = build_list_embeds("A blend of", answer, "youtube", first_rank=226)

    fields = [
        text for embed in embeds for field in embed.fields for text in (field.name, field.value)
    ]
    descriptions = [embed.description for embed in embeds]
    assert (
        sum(
            map(
                count_utf16_units,
                ["A blend of", embeds[0].title, *descriptions, *fields, embeds[-1].footer.text],
            )
        )
        <= 6000
    )
    assert count_utf16_units(embeds[0].title) <= 256
    assert all(count_utf16_units(text) <= 4096 for text in descriptions)
    assert all(0 < count_utf16_units(text) <= 1024 for text in fields)
    assert len(re.findall(r"^`\d+` ", "\n".join(descriptions), re.MULTILINE)) == count
