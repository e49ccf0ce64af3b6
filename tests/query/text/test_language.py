"""The sentence model: getting it into the catalog, keeping it there, and what it adds."""

import os
import shutil
import subprocess
import sys

import pytest

import playrec_db
from playrec_db import PlayrecError
from playrec_db.errors import NotUnderstoodError
from playrec_db.training.language import add_sentence_model
from tests.query.text.test_requests import REQUESTS, describe_answer


@pytest.mark.parametrize(
    ("text", "themes"),
    [
        ("doing squats and push-ups", {"gym", "workout"}),
        ("decorating the tree with the family", {"christmas", "xmas"}),
        ("my heart is broken", {"breakup", "sad"}),
        ("revising for an exam", {"study"}),
        ("we are getting married", {"wedding"}),
        ("help me fall asleep", {"sleep"}),
        ("a night at the camp site", {"campfire"}),
    ],
)
def test_text_resolves_to_nearest_themes(semantic_catalog, text, themes):
    understood = semantic_catalog.recommend(text).understood
    assert themes & set(understood.partition("(as ")[2].partition(")")[0].split(", "))


def test_meaning_reaches_the_list(catalog, semantic_catalog):
    with pytest.raises(NotUnderstoodError):
        catalog.recommend("reindeer on the roof")
    actual = semantic_catalog.recommend("reindeer on the roof").tracks
    titled = {track.track_id for track in catalog.recommend("christmas", n=40).tracks}
    assert sum(track.track_id in titled for track in actual) >= 7


def test_a_mood_is_read_by_its_meaning(semantic_catalog):
    assert "love" in semantic_catalog.mood("romantic").understood


def test_names_and_nonsense_are_read_as_without_it(semantic_catalog):
    nonsense = ["asdfghjkl", "qwerty uiop", "Wet Leg - Chaise Longue", "songs like fontaines"]
    for text in [*list(REQUESTS)[:100:4], *nonsense]:
        assert describe_answer(semantic_catalog, text) == REQUESTS[text]


def test_it_survives_loading_and_training_and_learns_new_titles(semantic_catalog, tmp_path):
    path, table = tmp_path / "own.duckdb", tmp_path / "lists.csv"
    shutil.copy(semantic_catalog.file, path)
    rows = [
        f"{title},{owner},Band {title} {song},Song {song}"
        for title in ("sailing", "gardening")
        for owner in range(4)
        for song in range(owner, owner + 12)
    ]
    table.write_text("\n".join(["playlist,owner,artist,title", *rows]))
    playrec_db.load(path, table)
    playrec_db.train(path, quick=True)
    with playrec_db.open(path) as own:
        answer = own.recommend("planting flowers", n=3)
    assert all("gardening" in track.artist for track in answer.tracks)


def test_the_command_takes_it_from_the_hub(playrec, demo_catalog, model_directory, tmp_path):
    path = shutil.copy(demo_catalog, tmp_path)
    assert playrec("download", "language", db=path).code == 0
    assert "(as " in playrec("recommend", "reindeer on the roof", db=path).err


@pytest.mark.parametrize(
    ("files", "expected_message"),
    [
        ({}, "holds no sentence model"),
        ({"tokenizer.json": "{}", "model.onnx": "not a model"}, "does not run"),
    ],
)
def test_a_folder_without_a_model_changes_nothing(demo_catalog, tmp_path, files, expected_message):
    path = tmp_path / "copy.duckdb"
    shutil.copy(demo_catalog, path)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(PlayrecError, match=expected_message):
        add_sentence_model(path, tmp_path)
    assert path.read_bytes() == demo_catalog.read_bytes()


def test_model_loads_lazily_without_telemetry(semantic_catalog, tmp_path):
    script = f"""
import os, sys, playrec_db
with playrec_db.open({str(semantic_catalog.file)!r}) as catalog:
    for typed in ("africa by toto", "sad 80s pop"):
        catalog.recommend(typed, method="knn")
    assert "onnxruntime" not in sys.modules
    catalog.recommend("reindeer on the roof", method="knn")
    assert "onnxruntime" in sys.modules and "ORT_DISABLE_TELEMETRY" not in os.environ
"""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    own_home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=kept | own_home, check=True)
    # With telemetry on, ONNX Runtime leaves an id of the device and a queue of events.
    assert not [*tmp_path.rglob("*onnxruntime*")]


@pytest.fixture(scope="module")
def genres_only(model_directory, tmp_path_factory):
    """Many tagged songs, loud or calm by their genre, and hardly a title to learn from."""
    directory = tmp_path_factory.mktemp("genres_only")
    sounds = {"edm": (0.9, 0.05), "rock": (0.8, 0.1), "pop": (0.7, 0.2), "folk": (0.2, 0.9)}
    rows = [
        f"{genre} {mix},{genre} band {song % 50},{genre} {song},{genre},{energy},{acousticness}"
        for genre, (energy, acousticness) in sounds.items()
        for mix in range(3)
        for song in range(200 * mix, 200 * mix + 400)
    ]
    rows += [f"christmas,Choir {song},Carol {song},,0.5,0.5" for song in range(20)]
    rows += [f"pop {mix},Singer,Rain On Me,pop,0.9,0.1" for mix in range(3)]
    table, path = directory / "lists.csv", directory / "own.duckdb"
    table.write_text("\n".join(["playlist,artist,title,genre,energy,acousticness", *rows]))
    playrec_db.load(path, table)
    playrec_db.train(path, quick=True)
    add_sentence_model(path, model_directory)
    with playrec_db.open(path) as opened:
        yield opened


def test_an_occasion_that_no_playlist_is_named_after_goes_by_its_sound(genres_only):
    answer = genres_only.recommend("rainy sunday")
    assert "(as calm)" in answer.understood
    assert all(track.artist.startswith("folk") for track in answer.tracks)


def test_song_title_overrides_occasion(genres_only):
    assert genres_only.recommend("rain on me").understood == "Singer - Rain On Me"


def test_broad_genres_do_not_drown_a_rare_title(genres_only):
    assert "(as christmas" in genres_only.recommend("presents under the tree").understood
