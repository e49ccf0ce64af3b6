"""The work that typed text causes is bounded, whatever the text."""

import itertools
import string
from collections import Counter
from contextlib import suppress

import pytest

from playrec_db.catalog import parse_request
from playrec_db.errors import NotUnderstoodError
from playrec_db.query.text.budget import REQUEST_BUDGET, count_affordable
from playrec_db.query.text.mentions import find_mentions
from playrec_db.query.text.titles import TitleMatcher
from playrec_db.types import RequestKind

WORDS = ["".join(letters) for letters in itertools.product(string.ascii_lowercase, repeat=3)]


def join_words(separator, count, start=0):
    return separator.join(WORDS[start : start + count])


@pytest.fixture
def work(catalog, monkeypatch):
    """Count the queries and the words that reach the tagger."""
    counts = Counter()
    index = catalog.index
    run_query = index.fetch_rows

    def count_query(name, /, **values):
        counts["queries"] += 1
        return run_query(name, **values)

    def count_words(index, texts, *options):
        counts["words"] += sum(len(text.split()) for text in texts)
        return find_mentions(index, texts, *options)

    monkeypatch.setattr("playrec_db.query.text.interpreter.find_mentions", count_words)
    monkeypatch.setattr(index, "fetch_rows", count_query)
    return counts


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        pytest.param(RequestKind.RECOMMEND, join_words(";", 1500), id="many lines"),
        pytest.param(RequestKind.RECOMMEND, join_words(" like ", 55), id="many spans"),
        pytest.param(
            RequestKind.RECOMMEND, ";".join(["\ufdfa" * 499] * 12), id="expanding characters"
        ),
        pytest.param(
            RequestKind.BLEND,
            ";".join(join_words(" like ", 40, start) for start in range(0, 800, 100)),
            id="many sides",
        ),
    ],
)
def test_work_is_bounded(catalog, work, kind, text):
    with suppress(NotUnderstoodError):
        catalog.answer(parse_request(kind, text))
    assert 0 < work["words"] <= REQUEST_BUDGET
    assert work["queries"] <= 40


def test_model_uses_are_limited(semantic_catalog):
    titles = TitleMatcher(semantic_catalog.index, max_embeddings=2)
    assert [titles.acquire_embeddings() is not None for _ in range(3)] == [True, True, False]


def test_fifty_pasted_songs_are_all_matched(catalog):
    songs = catalog.recommend(method="popular", n=50).tracks
    answer = catalog.recommend("\n".join(f"{song.title} by {song.artist}" for song in songs))
    assert (answer.seeds.by_name, answer.notes) == (50, ())


def test_lines_past_budget_match_exactly_and_are_reported(catalog):
    filler = [f"zq{word}" for word in WORDS[:300]]
    answer = catalog.recommend([*filler, "Toto - Africa", "africa by toto"])
    skipped_count = len(filler) - count_affordable(filler, REQUEST_BUDGET) + 1
    assert answer.seeds.by_name == 1
    assert "africa by toto" in answer.unmatched
    assert f"{skipped_count} of its lines were skipped" in answer.notes[0]
