"""The benchmarks' generated data, metrics, stage runner and result tables."""

import json
import re
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from math import log2
from pathlib import Path
from statistics import fmean

import pytest

from benchmarks.data.dataset import Dataset
from benchmarks.data.sample import take_sample
from benchmarks.measurements import AlternatingLock, Recorder, read_measurements
from benchmarks.results import format_headline_table, publish_results
from benchmarks.scoring import compute_ndcg, score_rankings, score_top_tens
from benchmarks.stages import GROUPS, run_in_subprocess, run_stage
from playrec_db.sources.files import read_playlists


def test_ndcg_matches_formula():
    assert compute_ndcg(["a", "x", "b"], {"a", "b"}) == pytest.approx(
        (1 + 1 / 2) / (1 + 1 / log2(3))
    )
    assert compute_ndcg(["x"], {"a"}) == 0


def test_peak_memory_includes_child_processes():
    script = "import time; held = b'x' * 400_000_000; time.sleep(1)"
    succeeded, peak = run_in_subprocess("subprocess:check_call", [sys.executable, "-c", script])
    assert succeeded
    assert 400e6 < peak < 800e6


def test_failed_stage_deletes_its_earlier_measurements(tmp_path):
    dataset = Dataset(tmp_path)
    Recorder(dataset, "playrec", "train").record({"models": 1.0})
    Recorder(dataset, "rival", "rival").record({"load": 2.0})
    assert not run_stage(dataset, "train")
    assert read_measurements(dataset) == {"rival rival load": 2.0}


def test_baseline_runs_code_from_its_checkout(tmp_path):
    dataset, package = Dataset(tmp_path), tmp_path / "checkout" / "playrec_db"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "__main__.py").write_text("import sys; open(sys.argv[-1], 'w').write('baseline')")
    assert not run_stage(dataset, "load", package.parent), "playrec itself finds no slices"
    assert (tmp_path / "baseline" / "loaded.duckdb").read_text() == "baseline"
    assert read_measurements(dataset).keys() == {"baseline load slices", "baseline load memory"}


def test_systems_alternate_until_one_finishes(tmp_path):
    calls = []

    def measure_system(system, count, lock):
        with lock:
            recorder = Recorder(Dataset(tmp_path), system, "requests", lock)
            recorder.record_latency("request", calls.append, [system] * count, warm_up_count=0)

    with ThreadPoolExecutor() as threads:
        list(threads.map(measure_system, "ab", (3, 6), AlternatingLock.create_pair()))
    assert "".join(calls) == "abababbbb"


def test_publish_omits_rows_without_measurements(tmp_path):
    dataset = Dataset(tmp_path / "10000")
    dataset.directory.mkdir()
    dataset.write("shape", {"playlists": 10_000})
    Recorder(dataset, "playrec", "load").record({"slices": 20.0})
    Recorder(dataset, "baseline", "load").record({"slices": 30.0})
    Recorder(dataset, "playrec", "quick").record(
        {"models": 5, "best ndcg": 0.3, "best request": 0.01}
    )
    Recorder(dataset, "rival", "rival").record(
        {"load": 40.0, "pruned train": 10.0, "pruned ndcg": 0.2}
    )
    (tmp_path / "images").mkdir()
    page = shutil.copy(Path(__file__).parents[2] / "docs" / "speed.md", tmp_path)
    publish_results(tmp_path, tmp_path)

    results = Path(page).read_text("utf-8").split("results -->")[1].splitlines()
    assert [line for line in results if re.search(r"\| \d+(\.\d+| m?s) ", line)] == [
        "| playrec: best, quick | 0.300 |",
        "| implicit: ALS, pruned | 0.200 |",
        "| playrec: best, quick | 25 s |",
        "| implicit: ALS, pruned | 50 s |",
        "| playrec: best, quick | 10 ms |",
        "| `playrec load` of the slices | 20 s |",
        "| `playrec load` of the slices (baseline) | 30 s |",
        "| `playrec train --quick` | 5 s |",
    ]
    assert (tmp_path / "images" / "speed.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def sample(tmp_path):
    """A sample of a two-cluster MPD, with held-out playlists of 12, 45 and 45 tracks."""

    def build_playlist(pid, length=12, followers=1):
        songs = [100 * (pid % 2) + (pid + position) % 50 for position in range(length)]
        tracks = [
            {"track_uri": f"spotify:track:{song:022}", "track_name": f"Song {song}"}
            | {"artist_name": f"Band {song // 2}"}
            for song in songs
        ]
        return {"pid": pid, "name": "mix", "num_followers": followers, "tracks": tracks}

    held_out = [
        build_playlist(3000),
        build_playlist(3001, 45),
        build_playlist(3999, 45, followers=50),
    ]
    later = [build_playlist(4000, followers=9), build_playlist(4001, followers=10)]
    text = json.dumps({"playlists": [*map(build_playlist, range(40)), *held_out, *later]})
    (tmp_path / "mpd.slice.0-4999.json").write_text(text)
    dataset = Dataset(tmp_path / "bench" / "sample")
    take_sample(dataset, [tmp_path], None)
    return dataset


def test_sample_trains_only_on_low_pids_and_followed_playlists(sample):
    [path] = sample.slices.iterdir()
    pids = [playlist["pid"] for playlist in json.loads(path.read_text())["playlists"]]
    assert pids == [*range(40), 4001]
    assert len(sample.read_queries()) == 3 + 2 * 5


def test_metrics_weight_tasks_equally(sample):
    """Answer only the one-seed task, which has one of the 13 queries in six tasks."""
    pairs = list(zip(sample.read_queries(), sample.read_ground_truth(), strict=True))
    rankings = [hidden if len(query["tracks"]) == 1 else [] for query, hidden in pairs]
    assert score_rankings(sample, rankings) == pytest.approx(
        {"ndcg": 1 / 6, "r-precision": 1 / 6, "clicks": 51 * 5 / 6}
    )
    reissues = [("BAND 2", "Song 5 - Live"), ("Band 2", "Song 5 (Remastered)")]
    lists = [reissues if ranking else [] for ranking in rankings]
    ideal = sum(1 / log2(rank + 1) for rank in range(1, 11))
    assert score_top_tens(sample, lists) == pytest.approx(
        {"top-ten-ndcg": 1 / ideal / 6, "top-ten-hits": 1 / 6}
    )


def test_headline_table_has_playrec_and_implicit_rows(sample):
    sample.write("requests_25", sample.read("requests_25") * 4)
    assert all(run_stage(sample, stage) for stage in GROUPS["headline"])
    _, _, *rows = format_headline_table(sample.directory.parent).splitlines()
    assert len(rows) == 4
    for row in rows:
        _, ndcg_at_500, _, _, _, hits_in_ten = row.strip("| ").split(" | ")
        assert float(ndcg_at_500) > 0.4 and float(hits_in_ten) > 2, row


def test_generated_data_matches_mpd_statistics_and_is_learnable(tmp_path):
    dataset = Dataset(tmp_path)
    assert run_in_subprocess("benchmarks.data.generate:generate_dataset", dataset, 1000)[0]

    [path] = dataset.slices.iterdir()
    text = path.read_text()
    parsed = json.loads(text)
    assert text == json.dumps(parsed, indent=4, separators=(", ", ": "))
    playlists = [playlist["tracks"] for playlist in parsed["playlists"]]
    assert [len(playlist.tracks) for playlist in read_playlists(path)] == list(map(len, playlists))
    assert fmean(map(len, playlists)) == pytest.approx(66, abs=3)
    counts = Counter(track["track_uri"] for tracks in playlists for track in tracks)
    assert max(counts.values()) == pytest.approx(47, abs=15)
    assert len(counts) == dataset.read("shape")["tracks"]
    pairs = [pair for tracks in playlists for pair in pairwise(tracks)]
    runs = fmean(first["artist_uri"] == second["artist_uri"] for first, second in pairs)
    assert runs == pytest.approx(0.25, abs=0.05)

    for query, hidden in zip(
        dataset.read("challenge_set")["playlists"], dataset.read("answers"), strict=True
    ):
        assert hidden
        assert not {track["track_uri"] for track in query["tracks"]} & set(hidden)

    assert run_stage(dataset, "rival")
    assert read_measurements(dataset)["rival rival pruned ndcg"] > 0.05
