"""Runs the stages. Each system gets a new process, and only one process runs at a time."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from pkgutil import resolve_name

import psutil

from benchmarks.data.dataset import Dataset
from benchmarks.measurements import AlternatingLock, Recorder

# Resolved by name, so that a stage's peak memory excludes other stages' libraries.
STAGES = {
    "load": "benchmarks.commands:measure_load",
    "light": "benchmarks.commands:measure_light_train",
    "quick": "benchmarks.commands:measure_quick_train",
    "train": "benchmarks.commands:measure_train",
    "rank": "benchmarks.serving:measure_ranking_methods",
    "requests": "benchmarks.serving:measure_requests",
    "batch": "benchmarks.batch:measure_batch",
    "start-up": "benchmarks.commands:measure_start_up",
    "bot": "benchmarks.serving:measure_bot_load",
    "http": "benchmarks.http_load:measure_http_load",
    "files": "benchmarks.commands:measure_user_files",
    "challenge": "benchmarks.commands:measure_challenge",
    "evaluate": "benchmarks.commands:measure_evaluate",
    "report": "benchmarks.commands:measure_report",
    "limited": "benchmarks.commands:measure_memory_limit",
    "rival": "benchmarks.implicit_baseline:measure_pruned",
    "rival-others": "benchmarks.implicit_baseline:measure_variants",
    "rival-tuned": "benchmarks.implicit_baseline:measure_tuned",
}
# The `rank` and `rival` stages, interleaved.
DUEL = "duel"
# The stages that also run on the --baseline checkout. An older one lacks the macro of `batch`.
_BASELINE_STAGES = {"load", "train", "requests", "start-up", "bot"}
GROUPS = {
    "race": ["load", "light", "quick", "train", DUEL, "rival-others"],
    "serving": ["requests", "batch", "start-up", "bot", "http"],
    "jobs": ["files", "challenge", "evaluate", "report"],
    "headline": ["load", "train", "rank", "rival-tuned"],
}
_SAMPLE_SECONDS = 0.1


def run_stage(dataset: Dataset, stage: str, baseline: Path | None = None) -> bool:
    """Run `stage` on `dataset`, and on the `baseline` checkout if any; return whether it passed.

    The stage's earlier measurements are deleted first.
    """
    if stage == DUEL:
        runs = [("playrec", "rank"), ("rival", "rival")]
    elif baseline and stage in _BASELINE_STAGES:
        runs = [("playrec", stage), ("baseline", stage)]
    else:
        return _run_system(dataset, "rival" if stage.startswith("rival") else "playrec", stage)

    def run_interleaved(run: tuple[str, str], lock: AlternatingLock) -> bool:
        with lock:
            return _run_system(dataset, *run, lock, baseline if run[0] == "baseline" else None)

    with ThreadPoolExecutor() as threads:
        return all(list(threads.map(run_interleaved, runs, AlternatingLock.create_pair())))


def _run_system(
    dataset: Dataset,
    system: str,
    stage: str,
    lock: AlternatingLock | None = None,
    checkout: Path | None = None,
) -> bool:
    recorder = Recorder(dataset, system, stage, lock)
    recorder.path.unlink(missing_ok=True)
    succeeded, peak = run_in_subprocess(STAGES[stage], dataset, recorder, checkout=checkout)
    if succeeded:
        recorder.record({"memory": peak})
    return succeeded


def run_in_subprocess(
    function: str, *arguments: object, checkout: Path | None = None
) -> tuple[bool, int]:
    """Call `function` with `arguments` in a new process, which imports playrec from `checkout`.

    Return whether it succeeded, and the peak resident memory of its process tree in bytes.
    """
    process = get_context("spawn").Process(
        target=_call_function, args=(checkout, function, *arguments)
    )
    process.start()
    peak = 0
    while process.exitcode is None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(process.pid)
            process_tree = [parent, *parent.children(recursive=True)]
            peak = max(peak, sum(child.memory_info().rss for child in process_tree))
        process.join(_SAMPLE_SECONDS)
    return process.exitcode == 0, peak


def _call_function(checkout: Path | None, function: str, *arguments: object) -> None:
    if checkout:  # This process and its children then import playrec from `checkout`.
        os.chdir(checkout)
        sys.path.insert(0, str(checkout))
    resolve_name(function)(*arguments)
