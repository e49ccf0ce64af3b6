"""The name tagger: its tokens, its segmentation, its training and the mentions that it gives."""

import csv
import json
from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import playrec_db
from playrec_db.query.text.mentions import find_mentions
from playrec_db.query.text.tagger.model import (
    MIN_PROBABILITY,
    Label,
    TaggedSpan,
    Tagger,
    select_segmentation,
)
from playrec_db.query.text.tagger.spans import Span, split_tokens
from playrec_db.training.tagger.annotated import read_examples
from playrec_db.training.tagger.requests import RequestGenerator
from playrec_db.training.tagger.train import fit_model, label_examples


@given(st.text(max_size=40))
def test_tokens_cover_every_character_but_whitespace(text):
    tokens = split_tokens(text)
    assert all(text[token.start : token.end] == token.text for token in tokens)
    assert "".join(token.text for token in tokens) == "".join(text.split())


def compute_total(spans):
    return sum((one.probability - MIN_PROBABILITY) * one.span.word_count for one in spans)


def is_disjoint(spans):
    return not any(left.span.overlaps(right.span) for left, right in combinations(spans, 2))


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(1, 4), st.floats(0, 1)), max_size=7))
def test_segmentation_is_the_best_disjoint_subset(rows):
    scored = [
        TaggedSpan(Span(start, start + length, "", length, 0), Label.UNKNOWN, probability)
        for start, length, probability in rows
    ]
    subsets = (one for size in range(len(scored) + 1) for one in combinations(scored, size))
    actual = select_segmentation(scored)
    assert is_disjoint(actual)
    assert compute_total(actual) == pytest.approx(
        max(map(compute_total, filter(is_disjoint, subsets)))
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("who's like Fleetwood Mac?", ["Fleetwood Mac"]),
        ("Any songs like this?", []),
        ("Thanks, that was great! Could you throw in some rihanna too", ["Rihanna"]),
        ("I can't stop playing Radiohead's Karma Police", ["Radiohead - Karma Police"]),
        ("Looking for “Creep” by TLC, only faster", ["TLC - Creep"]),
        ("Bands in the vein of Oasis or Velvet Marmot", ["Oasis", "?Velvet Marmot"]),
        ("something to hum in the shower on a cold morning", []),
    ],
)
def test_names_are_found_in_sentences(catalog, text, expected):
    [mentions] = find_mentions(catalog.index, [text])
    assert ["?" * (one.kind == "unknown") + one.label for one in mentions] == expected


@settings(max_examples=30)
@given(
    st.lists(
        st.sampled_from(["Queen", "-", "by", "Hello", "Adele's", "like", '"', "x", "the", "&"])
        | st.text(max_size=4),
        max_size=8,
    ).map(" ".join)
)
def test_mentions_are_ordered_and_disjoint(catalog, text):
    [mentions] = find_mentions(catalog.index, [text])
    assert all(0 <= one.start < one.end <= len(text) for one in mentions)
    assert all(left.end <= right.start for left, right in pairwise(mentions))


def test_album_seeds_its_songs(tmp_path):
    songs = [("Velvet Marmot", f"Burrow {number}", "Alpine Sleep") for number in "ABCD"]
    songs += [(f"Otter {number}", f"River {number}", "") for number in range(12)]
    with (tmp_path / "playlists.csv").open("w", newline="") as file:
        rows = [(name, *song) for name in range(6) for song in songs[name % 2 :]]
        csv.writer(file).writerows([("playlist", "artist", "title", "album"), *rows])
    playrec_db.load(tmp_path / "albums.duckdb", [tmp_path / "playlists.csv"])
    playrec_db.train(tmp_path / "albums.duckdb", methods=["knn"])
    with playrec_db.open(tmp_path / "albums.duckdb") as catalog:
        answer = catalog.recommend("albums like Alpine Sleep by Velvet Marmot", method="knn")
    assert answer.understood == "Velvet Marmot - Alpine Sleep (album)"
    assert answer.seeds.by_name == 4
    assert {track.artist.split()[0] for track in answer} == {"Otter"}


def test_training_learns_the_names_of_unseen_requests(catalog):
    generator = RequestGenerator(catalog.index, seed=7)
    texts = [*label_examples(catalog.index, [generator.generate() for _ in range(900)])]
    model = fit_model(texts[:-150], tree_count=25)
    tagger = Tagger(model.trees, model.rates)
    actual = {
        one.span
        for text, _ in texts[-150:]
        for one in select_segmentation(tagger.score_spans(text))
    }
    expected = {span for _, labels in texts[-150:] for span in labels}
    assert 2 * len(actual & expected) / (len(actual) + len(expected)) > 0.7


def test_annotated_names_are_located_without_their_punctuation(tmp_path):
    records = [
        {
            "text": "More like Guns N' Roses?",
            "mentions": [{"type": "Artist", "text": "guns n roses"}],
        },
        {"text": "More like this", "mentions": [{"type": "WoA", "text": "another text"}]},
    ]
    (tmp_path / "requests.jsonl").write_text("\n".join(map(json.dumps, records)))
    [example] = read_examples(tmp_path / "requests.jsonl")
    assert [example.text[one.start : one.end] for one in example.annotations] == ["Guns N' Roses"]
