"""The two methods of docs/methods.md, and how far registering one carries it."""

import csv
import os
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest

import playrec_db
from playrec_db.methods.registry import METHODS
from tests.bot.chat import get_text, parse_songs
from tests.bot.conftest import start_chat  # noqa: F401
from tests.docs.pages import ROOT, read_code_blocks

[CLASS] = read_code_blocks("docs/methods.md", "python")
[SQL] = read_code_blocks("docs/methods.md", "sql")
DEFINITION = CLASS.partition("\nwith ")[0]


class Fixed(playrec_db.Method):
    """Has an attribute that is not a setting."""

    name = "fixed"

    def __init__(self, track_nos):
        self.track_nos = np.array(track_nos)

    def score(self, queries, depth):
        return [playrec_db.Scores(self.track_nos, np.ones(len(self.track_nos))) for _ in queries]


@pytest.fixture(autouse=True)
def restore_registry():
    original = dict(METHODS)
    yield
    METHODS.clear()
    METHODS.update(original)


@pytest.fixture
def small_catalog(notebook):
    playrec_db.load("playrec.duckdb", "exports")
    playrec_db.train("playrec.duckdb", methods="knn")
    (notebook / "score_same_artist.sql").write_text(SQL)


def test_documented_examples_are_short_and_beat_popular(small_catalog, playrec):
    assert max(CLASS.count("\n"), SQL.count("\n")) < 30
    names = {}
    exec(CLASS, names)
    hits = {method: names["run"][method]["hits"].value for method in ("popular", "cooccurrence")}
    assert hits["cooccurrence"] > 2 * hits["popular"]
    damped, plain = (
        names["run"][item]["popularity"] for item in ("cooccurrence", "cooccurrence 2")
    )
    assert damped.value < plain.value
    assert "with Africa" in names["answer"][0].reason

    recommend, evaluate = read_code_blocks("docs/methods.md", "sh")[-1].splitlines()
    assert "Toto" in playrec(*shlex.split(recommend)[1:]).out
    table = playrec(*shlex.split(evaluate)[1:], "--format", "csv").out
    hits = {row["method"]: float(row["hits"]) for row in csv.DictReader(table.splitlines())}
    assert hits["same-artist"] > hits["popular"]


def test_sql_file_is_reread_and_invalid_sql_raises(catalog, tmp_path):
    def get_first_track(text):
        (tmp_path / "mine.sql").write_text(text)
        return catalog.recommend("Queen", method=tmp_path / "mine.sql")[0]

    assert get_first_track(SQL).title != get_first_track(SQL.replace("sum(", "-sum(")).title
    with pytest.raises(playrec_db.PlayrecError, match="not valid"):
        get_first_track(SQL.replace("playlist_count", "plays"))


def test_instances_are_fitted_separately(catalog):
    rankings = [next(catalog.rank([[]], 2, Fixed(numbers))) for numbers in ([5, 6], [7, 8])]
    assert rankings[0].track_ids != rankings[1].track_ids


def test_scores_are_truncated_to_depth(catalog):
    [ranking] = catalog.rank([[]], 3, Fixed(range(50)))
    assert len(ranking.track_ids) == 3


@pytest.mark.parametrize("given", [None, [], [np.ones(9)], [playrec_db.Scores([1], [1.0])]])
def test_invalid_scores_raise(catalog, given):
    method = Fixed([])
    method.score = lambda queries, depth: given
    with pytest.raises(playrec_db.PlayrecError, match="one Scores for each query"):
        catalog.recommend("Africa", method=method)


def test_scores_accept_array_likes():
    created = playrec_db.Scores.best_of([7, 8, 9], np.array([0, 5, 2], np.uint8), 3)
    assert created.track_nos.tolist() == [8, 9, 7]
    assert playrec_db.Scores.top([[0, 1, 3, 2]], 5, without=[3]).track_nos.tolist() == [2, 1]


async def test_registered_class_is_available_in_cli_and_bot(
    catalog,
    playrec,
    start_chat,  # noqa: F811
    tmp_path,
):
    exec(DEFINITION, {})
    songs = [
        (item.artist, item.title) for item in catalog.recommend("Africa", method="cooccurrence")
    ]
    assert songs != [(item.artist, item.title) for item in catalog.recommend("Africa")]

    for command in ("recommend", "evaluate", "challenge"):
        assert "cooccurrence" in playrec(command, "--help").out
    listed = playrec(
        "recommend", "Africa", "--method", "cooccurrence", "--format", "csv", db=catalog.file
    )
    assert [
        (row["artist"], row["title"]) for row in csv.DictReader(listed.out.splitlines())
    ] == songs

    (tmp_path / "mine.sql").write_text(SQL)
    async with start_chat() as chat:
        assert parse_songs(await chat.send("!recommend Africa method:cooccurrence")) == songs
        failure = await chat.send(f"!recommend Africa method:{tmp_path / 'mine.sql'}")
        assert "There is no method" in get_text(failure)


def test_file_in_methods_directory_registers_itself(small_catalog, notebook):
    clone = notebook / "clone"
    for directory in ("playrec_db", "sql", "migrations"):
        shutil.copytree(ROOT / directory, clone / directory)
    added = clone / "sql/macros/methods/score_same_artist.sql"

    def playrec(*words):
        command = [sys.executable, "-m", "playrec_db", *words]
        environment = os.environ | {"PYTHONPATH": str(clone), "PLAYREC_DB": "playrec.duckdb"}
        return subprocess.run(command, capture_output=True, text=True, env=environment)

    added.write_text(SQL.replace("playlist_count", "plays"))
    failure = playrec("train", "--quick")
    assert failure.returncode == 1 and "score_same_artist is not valid" in failure.stderr

    added.write_text(SQL)
    assert "same-artist" in playrec("recommend", "--help").stdout
    assert playrec("train", "--quick").returncode == 0
    with playrec_db.open("playrec.duckdb") as catalog:
        rows = catalog.sql("from recommend(['Queen'], n := 1, method := 'same-artist')")
    assert rows["artist"].to_pylist() == ["Queen"]
