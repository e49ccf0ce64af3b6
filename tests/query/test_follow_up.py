"""Follow-ups through `Catalog.recommend(text, previous=...)`, and their grammar."""

import json
import random
from statistics import median

import pytest

from playrec_db import PlayrecError
from playrec_db.query.follow_up_parser import Cue, parse_follow_up
from playrec_db.types import MAX_CONTEXT_SEEDS, MAX_CONTEXT_SONGS, Playlist, TrackRef


@pytest.fixture(scope="module")
def first(demo):
    return demo.recommend("Toto - Africa")


def list_artists(answer):
    return [track.artist for track in answer]


def list_tempos(catalog, answer):
    query = "select tempo from audio_features where list_contains(?, track_id)"
    return catalog.sql(query, [[track.track_id for track in answer]])["tempo"].to_pylist()


@pytest.mark.parametrize(
    ("text", "liked", "disliked", "questioned"),
    [
        ("more like #3", [3], [], []),
        ("the third one please", [3], [], []),
        ("2, 5 and 7", [2, 5, 7], [], []),
        ("I really loved number two!", [2], [], []),
        ("like the last one but not #4", [-1], [4], []),
        ("#1 is great, #6 is awful", [1], [6], []),
        ("why is the 2nd song there?", [], [], [2]),
        ("blink 182 and maroon 5", [], [], []),
        ("the first cut is the deepest", [], [], []),
    ],
)
def test_references_are_parsed(text, liked, disliked, questioned):
    parsed = parse_follow_up(text)
    references = (parsed.liked, parsed.disliked, parsed.questioned)
    assert [[one.number for one in group] for group in references] == [liked, disliked, questioned]


@pytest.mark.parametrize("name", ["No More Tears", "Only Time", "Me Too", "#1 Crush", "Too Good"])
def test_words_of_a_name_are_not_cues(name):
    parsed = parse_follow_up(name.lower(), [name])
    assert (parsed.cue, parsed.remainder) == (Cue.NONE, name.lower())
    assert parse_follow_up(name.lower()) != parsed


def test_parser_accepts_any_text():
    generator = random.Random(0)
    words = ["#3", "#", "12", ",", "?", "_", "\ue000", "٣", "fİrst", "last", "one", "the"]
    words += ["more", "like", "not", "too", "less", "but", "and", "why"]
    for _ in range(2000):
        text = " ".join(generator.choices(words, k=generator.randint(0, 9)))
        parsed = parse_follow_up(text, ["more the", "one why"])
        assert "\ue000" not in parsed.remainder + "".join(parsed.reduced)


@pytest.mark.parametrize(
    ("text", "length"), [("shorter list please", 5), ("a longer playlist", 20)]
)
def test_list_length_is_relative_to_the_previous_one(catalog, first, text, length):
    answer = catalog.recommend(text, previous=first)
    assert (len(answer), answer.understood) == (length, first.understood)


def test_more_never_repeats_a_song(catalog, first):
    answers = [first]
    for text in ("more", "another 5", "thanks!", "keep them coming"):
        answers.append(catalog.recommend(text, previous=answers[-1]))
    assert [*map(len, answers)] == [10, 10, 5, 10, 10]
    assert len({track.song_key for answer in answers for track in answer}) == 45
    assert {answer.understood for answer in answers} == {"Toto - Africa"}


def test_combination_seeds_by_rank_and_excludes_artist(catalog, first):
    artist = catalog.recommend("more like #3", previous=first)[0].artist
    answer = catalog.recommend(f"more like #3, but no {artist}", previous=first)
    assert answer.understood == f"{first[2]} + Toto - Africa · without {artist}"
    assert artist not in list_artists(answer) + list_artists(catalog.recommend(previous=answer))


def test_added_artist_has_large_share_and_earlier_seeds_remain(catalog, first):
    answer = catalog.recommend("Metallica too", previous=catalog.recommend("Miles Davis"))
    own_song_count = len(catalog.recommend("songs by Metallica"))
    assert list_artists(answer).count("Metallica") >= min(4, own_song_count) > 0
    assert set(list_artists(answer)) & set(list_artists(catalog.recommend("Miles Davis", n=30)))


def test_tempo_is_relative_to_previous_list(catalog, first):
    faster = catalog.recommend("a bit faster", previous=first)
    slower = catalog.recommend("these are too fast", previous=faster)
    assert min(list_tempos(catalog, faster)) > median(list_tempos(catalog, first))
    assert max(list_tempos(catalog, slower)) < median(list_tempos(catalog, faster))


def test_less_reverses_earlier_mood(catalog):
    answer = catalog.recommend("less sad", previous=catalog.recommend("Toto - Africa", mood="sad"))
    assert "mood" in answer.understood and "mood sad" not in answer.understood


def test_new_subject_starts_afresh(catalog, first):
    refined = catalog.recommend("no Queen", previous=first)
    for text in ("Miles Davis", "jazz", "sad songs", "I like these. Play some jazz"):
        assert catalog.recommend(text, previous=refined) == catalog.recommend(text)


def test_why_explains_track_and_keeps_list(catalog, first):
    answer = catalog.recommend("why #2?", previous=first)
    assert answer.tracks == (first[1],) and first[1].reason in answer.notes[0]
    assert catalog.recommend("why 7", previous=answer).tracks == (first[6],)


def test_context_is_json_and_valid_in_another_catalog(catalog, scenes, first):
    first = catalog.recommend("no Journey", previous=first)
    saved = json.loads(json.dumps(first.context.to_dict()))
    assert catalog.recommend("not #4", previous=saved) == catalog.recommend(
        "not #4", previous=first
    )
    artist = scenes.recommend(method="popular")[0].artist
    assert artist in list_artists(scenes.recommend(f"add {artist}", previous=saved))


def test_context_is_bounded(catalog):
    seeds = Playlist((TrackRef.parse("Toto - Africa"),) * (MAX_CONTEXT_SEEDS + 1))
    context = catalog.recommend(seeds).context.to_dict()
    context["shown"] *= MAX_CONTEXT_SONGS // 10
    context = catalog.recommend("more", previous=context).context
    assert len(context.subjects[0].tracks) == MAX_CONTEXT_SEEDS
    assert len(context.shown) == MAX_CONTEXT_SONGS


def test_every_kind_of_list_can_be_continued(catalog):
    for answer in (
        catalog.mood("party"),
        catalog.similar("Africa"),
        catalog.blend("Toto", "Miles Davis"),
        catalog.path("Toto - Africa", "Britney Spears - Toxic"),
        catalog.search("queen"),
        catalog.recommend(method="popular"),
    ):
        more = catalog.recommend("more", previous=answer)
        assert more and not set(map(str, more)) & set(map(str, answer))


def test_invalid_follow_ups_raise(catalog, first):
    limited = catalog.recommend("Toto", among=first)
    for text, previous, message in (
        ("more like #12", first, "no #12: give a number from 1 to 10"),
        ("more like #3", None, "no previous one"),
        ("newer", first, "has no year"),
        ("another 0", first, "n must be 1 to"),
        ("more", {"subjects": []}, "previous must be"),
        ("more", limited, "pass among again"),
    ):
        with pytest.raises(PlayrecError, match=message):
            catalog.recommend(text, previous=previous)
