import json
import lzma
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from playrec_db.evaluation.runs import read_run
from playrec_db.loading import load
from playrec_db.methods.registry import METHODS
from playrec_db.storage.atomic_write import atomic_write
from playrec_db.storage.runs import get_runs_path
from playrec_db.storage.session import open_session


@pytest.fixture
def catalog(two_genre_catalog, tmp_path):
    return shutil.copy(two_genre_catalog, tmp_path / "it's mine.duckdb")


@pytest.fixture
def run_json(playrec, catalog):
    def run(*arguments):
        outcome = playrec(*arguments, "--format", "json", db=catalog)
        assert outcome.code == 0, outcome.err
        return json.loads(outcome.out)

    return run


def test_all_methods_are_compared_without_modifying_the_catalog(run_json, catalog):
    before = catalog.read_bytes()
    results = run_json("evaluate", "--protocol", "proportional", "--playlists", 16)
    overall = {row["method"]: row["overall"] for row in results}
    assert overall.keys() == METHODS.keys()
    assert list(overall.values()) == sorted(overall.values(), reverse=True)
    assert overall["knn"] > overall["popular"] > 0
    assert all(row["ms"] > 0 and 0 < row["coverage"] <= 1 for row in results)
    assert catalog.read_bytes() == before
    assert not [path for path in catalog.parent.iterdir() if path.is_dir()]


def test_challenge_reports_each_task_and_stores_each_list(run_json):
    *tasks, overall = run_json("evaluate", "--method", "KNN", "--set", "neighbours=20")
    assert (len(tasks), overall["task"]) == (10, "all")
    assert overall["ndcg"] == pytest.approx(sum(task["ndcg"] for task in tasks) / 10)
    assert 0 < overall["ndcg_margin"] < overall["ndcg"]

    stored = run_json("sql", "select task, avg(ndcg) ndcg from evaluation.scores group by task")
    assert {row["task"]: row["ndcg"] for row in stored} == pytest.approx(
        {row["task"]: row["ndcg"] for row in tasks}
    )
    [run] = run_json("sql", "from evaluation.runs")
    assert (run["run_id"], run["protocol"], run["tested_playlists"]) == (1, "challenge", 20)
    assert json.loads(run["settings"])["scoring"] == {"knn": {"neighbours": 20}}


def test_scores_are_deterministic_given_seed_and_settings(run_json):
    def get_scores(*arguments):
        [row] = run_json(
            "evaluate", "--protocol", "song-seed", "--set", "playlist_clusters=4", *arguments
        )
        return row | {"ms": None, "run_id": None}

    first = get_scores()
    assert 0 < first["accuracy"] < first["possible_accuracy"] < 1
    assert get_scores() == first
    assert get_scores("--set", "min_pool=0")["pool_size"] < first["pool_size"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--method", "kmeans"], "choose from best"),
        (["--protocol", "random"], "choose from challenge"),
        (["--method", "popular", "--set", "neighbours=3"], "no setting 'neighbours'"),
        (["--validation"], "another --seed"),
        (["--db", "missing.duckdb"], "playrec load"),
    ],
)
def test_invalid_option_prints_a_one_line_error(playrec, catalog, arguments, advice):
    outcome = playrec("evaluate", *arguments, db=catalog)
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert advice in outcome.err


def test_too_small_catalog_stores_no_run(playrec, tmp_path):
    (tmp_path / "one.txt").write_text("Toto - Africa\nToto - Rosanna\n")
    load(tmp_path / "small.duckdb", [tmp_path / "one.txt"])
    assert "too few playlists" in playrec("evaluate", db=tmp_path / "small.duckdb").err
    assert not get_runs_path(tmp_path / "small.duckdb").exists()


def test_concurrent_run_is_rejected(playrec, catalog):
    with pytest.raises(InterruptedError), atomic_write(get_runs_path(catalog)):
        assert "Another playrec is writing" in playrec("evaluate", db=catalog).err
        raise InterruptedError


def test_corrupt_runs_file_is_reported_and_preserved(playrec, catalog):
    get_runs_path(catalog).write_text("not a database")
    assert "move it away" in playrec("evaluate", db=catalog).err
    assert get_runs_path(catalog).read_text() == "not a database"


def test_format_1_runs_are_read_and_appended_to_while_a_reader_is_connected(
    playrec, run_json, catalog
):
    """The file holds three runs on the demo, in format 1."""
    released = Path(__file__).with_name("runs-format-1.duckdb.xz")
    get_runs_path(catalog).write_bytes(lzma.decompress(released.read_bytes()))
    queries = [
        f"from evaluation.{table} where run_id <= 3 order by all"
        for table in ("runs", "results", "scores")
    ]
    runs, results, scores = (run_json("sql", query) for query in queries)
    assert [run["protocol"] for run in runs] == ["challenge", "proportional", "song-seed"]
    with open_session(catalog) as session:
        ndcg = read_run(session.connection, 1, "challenge")["knn"]["ndcg"]
    assert ndcg == pytest.approx((0.804, 0.038), abs=5e-4)

    script = (
        "import duckdb, sys; db = duckdb.connect(sys.argv[1], True); print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, get_runs_path(catalog)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        outcome = playrec("evaluate", "--protocol", "song-seed", "--method", "popular", db=catalog)
        reader.communicate(b"\n")
    assert outcome.code == 0 and "±" in outcome.out
    run_ids = run_json("sql", "select run_id from evaluation.runs order by run_id")
    assert [row["run_id"] for row in run_ids] == [1, 2, 3, 4]
    unmeasured = [score | {"hits": None, "hit_rate": None} for score in scores]
    assert [run_json("sql", query) for query in queries] == [runs, results, unmeasured]


def test_format_1_catalog_requires_training(playrec, tmp_path):
    released = Path(__file__).parents[1] / "storage" / "format_1" / "catalog.xz"
    (tmp_path / "old.duckdb").write_bytes(lzma.decompress(released.read_bytes()))
    assert "run `playrec train`" in playrec("evaluate", db=tmp_path / "old.duckdb").err
