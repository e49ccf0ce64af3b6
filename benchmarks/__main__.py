"""`python -m benchmarks`: create the datasets, run the stages in order, and print the results."""

import sys
from pathlib import Path
from time import perf_counter
from typing import Annotated

import typer

from benchmarks.data.dataset import SAMPLE, Dataset
from benchmarks.results import format_headline_table, format_speed_tables, publish_results
from benchmarks.stages import DUEL, GROUPS, STAGES, run_in_subprocess, run_stage

_DEFAULT_STAGES = ["race", "serving"]
_DEFAULT_SIZE = "10000"
_MIN_SIZE = 1000
_RUNNABLE = [*STAGES, DUEL]
_CHOICES = ", ".join([*GROUPS, *_RUNNABLE, "print", "publish"])


def run_benchmarks(
    stages: Annotated[
        list[str] | None, typer.Argument(help=f"{_CHOICES}. By default: race serving.")
    ] = None,
    sizes: Annotated[
        list[str] | None,
        typer.Option("--size", help=f"How many playlists to generate, or {SAMPLE}. Repeatable."),
    ] = None,
    mpd: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="A directory of the real MPD, to take the sample from."),
    ] = None,
    features: Annotated[
        Path | None, typer.Option(exists=True, help="A table of audio features for the sample.")
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(exists=True, resolve_path=True, help="Measure this other checkout too."),
    ] = None,
    directory: Annotated[
        Path, typer.Option("--folder", resolve_path=True, help="Where data and results are kept.")
    ] = Path(".bench"),
    gzip: Annotated[bool, typer.Option(help="Compress new slices even if there is room.")] = False,
) -> None:
    """Measure playrec, implicit and another checkout side by side."""
    requested_stages = [
        stage for name in stages or _DEFAULT_STAGES for stage in GROUPS.get(name, [name])
    ]
    if unknown := set(requested_stages) - {*_RUNNABLE, "print", "publish"}:
        sys.exit(f"Unknown stage {min(unknown)!r}: choose from {_CHOICES}.")
    if baseline and not (baseline / "playrec_db").is_dir():
        sys.exit(f"--baseline must be a checkout of playrec, got {baseline}.")

    failed_stages = []
    runnable_stages = [stage for stage in dict.fromkeys(requested_stages) if stage in _RUNNABLE]
    for size in (sizes or [SAMPLE if mpd else _DEFAULT_SIZE]) if runnable_stages else ():
        dataset = Dataset(directory / size)
        is_complete = dataset.get_path("shape").exists()
        if not is_complete and not _create_dataset(dataset, mpd, features, gzip):
            sys.exit(f"Creating the dataset {dataset.directory} failed: see the error above.")
        for stage in runnable_stages:
            start = perf_counter()
            if not run_stage(dataset, stage, baseline):
                failed_stages.append(f"{stage} at {size}")
            print(f"{stage} at {size}: {perf_counter() - start:.0f} s", file=sys.stderr)

    if "publish" in requested_stages:
        publish_results(directory, Path(__file__).parents[1] / "docs")
    if stages != ["headline"]:
        print(format_speed_tables(directory))
    print(format_headline_table(directory))
    if failed_stages:
        sys.exit(f"These stages failed: {', '.join(failed_stages)}.")


def _create_dataset(
    dataset: Dataset, mpd: list[Path] | None, features: Path | None, gzip: bool
) -> bool:
    size = dataset.directory.name
    if dataset.is_real and mpd:
        return run_in_subprocess("benchmarks.data.sample:take_sample", dataset, mpd, features)[0]
    if not size.isdecimal() or int(size) < _MIN_SIZE:
        sys.exit(f"--size must be at least {_MIN_SIZE}, or {SAMPLE} with --mpd, got {size!r}.")
    function = "benchmarks.data.generate:generate_dataset"
    return run_in_subprocess(function, dataset, int(size), gzip)[0]


if __name__ == "__main__":
    typer.run(run_benchmarks)
