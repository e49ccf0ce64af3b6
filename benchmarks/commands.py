"""Stages that time playrec's command line end to end.

Each takes the `dataset` to run on and the `recorder` of its measurements.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import user_files
from benchmarks.data.dataset import Dataset
from benchmarks.measurements import Recorder

# File names in a system's directory: the untrained catalog, and the fully trained one.
LOADED_CATALOG, TRAINED_CATALOG = "loaded.duckdb", "playrec.duckdb"
_MEMORY_LIMIT = "4GB"
# The same reduced settings as the implicit baseline's `light`.
_LIGHT_SETTINGS = {
    "als_factors": 64,
    "als_iterations": 2,
    "als_playlists": 100_000,
    "als_terms": 50_000,
}
_RUN_COUNT = 8


def measure_load(dataset: Dataset, recorder: Recorder) -> None:
    """Time `playrec load` of the slices."""
    (recorder.directory / LOADED_CATALOG).unlink(missing_ok=True)
    with recorder.record_duration("slices"):
        _run_playrec("load", dataset.slices, "--db", recorder.directory / LOADED_CATALOG)


def measure_train(dataset: Dataset, recorder: Recorder) -> None:
    """Time `playrec train` on a copy of the untrained catalog, so that there is no warm start."""
    catalog = shutil.copyfile(
        recorder.directory / LOADED_CATALOG, recorder.directory / TRAINED_CATALOG
    )
    with recorder.record_duration("features"):
        if dataset.features:
            _run_playrec("load", *dataset.features, "--db", catalog)
    with recorder.record_duration("models"):
        _run_playrec("train", "--db", catalog)
    recorder.record({"bytes": catalog.stat().st_size})


def measure_quick_train(dataset: Dataset, recorder: Recorder, *options: str) -> None:
    """Time `playrec train --quick` with the extra `options`, and score its rankings."""
    from benchmarks.serving import measure_rankings

    with TemporaryDirectory(dir=recorder.directory) as directory:
        catalog = shutil.copyfile(
            recorder.directory / LOADED_CATALOG, Path(directory, TRAINED_CATALOG)
        )
        with recorder.record_duration("models"):
            _run_playrec("train", "--quick", *options, "--db", catalog)
        measure_rankings(catalog, ["als"] if options else ["als", "best"], dataset, recorder)


def measure_light_train(dataset: Dataset, recorder: Recorder) -> None:
    """Run `measure_quick_train` with reduced ALS settings."""
    measure_quick_train(
        dataset, recorder, *(f"--set={name}={value}" for name, value in _LIGHT_SETTINGS.items())
    )


def measure_memory_limit(dataset: Dataset, recorder: Recorder) -> None:
    """Time loading and training under `_MEMORY_LIMIT`."""
    os.environ["PLAYREC_MEMORY_LIMIT"] = _MEMORY_LIMIT
    with TemporaryDirectory(dir=recorder.directory) as directory, recorder.record_duration("all"):
        _run_playrec(
            "load", dataset.slices, *dataset.features, "--db", Path(directory, TRAINED_CATALOG)
        )
        _run_playrec("train", "--db", Path(directory, TRAINED_CATALOG))


def measure_start_up(dataset: Dataset, recorder: Recorder) -> None:
    """Time `playrec --help` and `playrec recommend`, process start included."""

    def run_recommend(seeds: list[str]) -> None:
        _run_playrec("recommend", *seeds, "--db", recorder.directory / TRAINED_CATALOG)

    requests = dataset.read("requests_25")[:_RUN_COUNT]
    uris = [[track["track_uri"] for track in request["tracks"]] for request in requests]
    library = user_files.write_library(dataset, recorder.directory / "library.csv")
    recorder.record_latency("help", _run_playrec, ["--help"] * _RUN_COUNT, warm_up_count=1)
    recorder.record_latency(
        "recommend", run_recommend, _filter_known_uris(uris, recorder), warm_up_count=1
    )
    with recorder.record_duration("library"):
        run_recommend([str(library)])


def measure_user_files(dataset: Dataset, recorder: Recorder) -> None:
    """Time loading one user's exports and history, each into a new catalog."""
    with TemporaryDirectory(dir=recorder.directory) as name:
        exports = user_files.write_exports(dataset, Path(name, "exports"))
        with recorder.record_duration("exports"):
            _run_playrec("load", exports, "--db", Path(name, "exports.duckdb"))
        history = user_files.write_history(dataset, Path(name, "Streaming_History_Audio.json"))
        with recorder.record_duration("history"):
            _run_playrec("load", history, "--db", Path(name, "history.duckdb"))


def measure_challenge(dataset: Dataset, recorder: Recorder) -> None:
    """Time `playrec challenge`."""
    challenge_set, catalog = dataset.get_path("challenge_set"), recorder.directory / TRAINED_CATALOG
    with recorder.record_duration("batch"):
        _run_playrec(
            "challenge", challenge_set, "-o", recorder.directory / "submission.csv", "--db", catalog
        )


def measure_evaluate(_dataset: Dataset, recorder: Recorder) -> None:
    """Time `playrec evaluate`."""
    with recorder.record_duration("run"):
        _run_playrec("evaluate", "--db", recorder.directory / TRAINED_CATALOG)


def measure_report(_dataset: Dataset, recorder: Recorder) -> None:
    """Time `playrec report`."""
    with recorder.record_duration("page"):
        _run_playrec(
            "report",
            "-o",
            recorder.directory / "report.html",
            "--db",
            recorder.directory / TRAINED_CATALOG,
        )


def _filter_known_uris(requests: list[list[str]], recorder: Recorder) -> list[list[str]]:
    """Return `requests` without the URIs that the catalog lacks, which would call Spotify."""
    import duckdb

    with duckdb.connect(recorder.directory / TRAINED_CATALOG, read_only=True) as catalog:
        query = "select uri from tracks where list_contains(?, uri)"
        return [[uri for (uri,) in catalog.execute(query, [uris]).fetchall()] for uris in requests]


def _run_playrec(*arguments: str | Path) -> None:
    command = [sys.executable, "-m", "playrec_db", *arguments]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode:
        sys.exit(f"playrec {arguments[0]} exited with {result.returncode}:\n{result.stderr}")
