"""Implements the commands `download`, `enrich`, `setup` and `update`."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path

import duckdb

from playrec_db.errors import PlayrecError, is_disk_full
from playrec_db.loading.plays import retire_sources
from playrec_db.loading.retraining import retrain_if_needed
from playrec_db.open_data import DEFAULT_DAYS, DEFAULT_KEEP_DAYS
from playrec_db.open_data.coverage import DAY_PREFIX, get_catalog_stats
from playrec_db.open_data.dataset_info import DATASET_INFO, is_contact_missing
from playrec_db.open_data.datasets import DATASETS, add_dataset
from playrec_db.open_data.enrichment import run_lookups
from playrec_db.open_data.listening import add_days
from playrec_db.open_data.progress import SILENT, Progress
from playrec_db.sources.http.client import MissingContactError
from playrec_db.sources.http.downloads import lock_directory
from playrec_db.storage.attach import attach
from playrec_db.storage.version import COMPATIBLE_REVISIONS, check_version
from playrec_db.storage.writer import open_draft
from playrec_db.training.language import add_sentence_model
from playrec_db.training.pipeline import train_models
from playrec_db.training.settings import TrainSettings

# The maximum tracks per dataset that `setup` and `update` look up: about 11 minutes of requests.
_LOOKUP_LIMITS = {"genres": 50_000, "spotify-ids": 3000, "features": 3000}


@contextmanager
def _report_full_disk() -> Iterator[None]:
    """Replace any error that a full disk caused, in whichever step, with one message."""
    try:
        yield
    except Exception as error:
        if not is_disk_full(error):
            raise
        raise PlayrecError(
            "The disk is full: free space for the downloads and for a second copy of the catalog, "
            "then run the command again. The steps that finished are kept."
        ) from None


@_report_full_disk()
def download(
    db: Path | str,
    name: str,
    *,
    days: int = DEFAULT_DAYS,
    download_directory: Path | str | None = None,
    progress: Progress = SILENT,
) -> None:
    """Download the dataset `name` into `download_directory`, and load it into `db`.

    `name` is tidytuesday, nowplaying or listenbrainz, of which the newest `days` are loaded.
    """
    if name not in (*DATASETS, "listenbrainz"):
        raise PlayrecError(
            f"There is no data set {name!r}: choose listenbrainz, {' or '.join(DATASETS)}."
        )
    progress.say(str(DATASET_INFO[name]))
    _check_day_count("days", days)
    _download_dataset(_prepare_catalog(db, progress), name, days, download_directory, progress)


@_report_full_disk()
def enrich(
    db: Path | str,
    *,
    limit: int | None = None,
    skip: Collection[str] = (),
    progress: Progress = SILENT,
) -> bool:
    """Add genres, years, ids and audio features to `db`, and return whether it changed.

    Each step not in `skip` looks up at most `limit` tracks. A failed step does not stop the others,
    and is raised last.
    """
    _check_step_names(skip, _LOOKUP_LIMITS)
    db = _prepare_catalog(db, progress)
    if not get_catalog_stats(db).source_names:
        raise PlayrecError(
            f"{db} has no music yet: run `playrec setup`, or `playrec load FILE...`."
        )
    initial_mtime = _get_mtime(db)
    _enrich_catalog(db, dict.fromkeys(_LOOKUP_LIMITS, limit), skip, progress)
    return _get_mtime(db) != initial_mtime


def format_plan(days: int = DEFAULT_DAYS, skip: Collection[str] = ()) -> str:
    """Return the description, size and terms of what `setup` fetches with `days` and `skip`."""
    _check_day_count("days", days)
    _check_step_names(skip, DATASET_INFO)
    descriptions = [f"{name}: {info}" for name, info in DATASET_INFO.items() if name not in skip]
    total = (
        f"With {days} days of listens, that is up to {0.4 * days + 0.5:.1f} GB to fetch. "
        "`--skip NAME` leaves a part out. Stop at any time: the next run goes on from there."
    )
    return "\n\n".join(["playrec setup fetches:", *descriptions, total]) + "\n"


@_report_full_disk()
def setup(
    db: Path | str,
    *,
    days: int = DEFAULT_DAYS,
    skip: Collection[str] = (),
    download_directory: Path | str | None = None,
    progress: Progress = SILENT,
) -> dict[str, str]:
    """Fetch each dataset that `db` lacks, except those in `skip`, and train the catalog.

    `days` days of listens are loaded, and downloads go to `download_directory`.
    A failed step does not stop the others, unless the disk is full. Returns the error message of
    each failed step.
    """
    description = format_plan(days, skip)
    if is_contact_missing(skip):
        raise PlayrecError(
            f"{MissingContactError('ListenBrainz')}, or skip the steps that call its API with "
            "`--skip genres --skip spotify-ids`."
        )
    progress.say(description)
    db = _prepare_catalog(db, progress)
    stats, initial_mtime = get_catalog_stats(db), _get_mtime(db)
    completed_steps = {
        name for name, dataset in DATASETS.items() if dataset.source_name in stats.source_names
    }
    completed_steps |= {"language"} if stats.has_language else set()
    steps: dict[str, Callable[[], object]] = {
        name: partial(_download_dataset, db, name, days, download_directory, progress)
        for name in ("tidytuesday", "listenbrainz", "nowplaying")
    }
    steps["enrich"] = partial(_enrich_catalog, db, _LOOKUP_LIMITS, skip, progress)
    steps["language"] = partial(add_sentence_model, db, None, progress.say)
    steps = {name: step for name, step in steps.items() if name not in {*skip, *completed_steps}}

    def run_named_steps(*names: str) -> dict[str, str]:
        return _run_steps({name: steps.pop(name) for name in names if name in steps}, progress)

    failures = run_named_steps("tidytuesday", "listenbrainz")
    if not get_catalog_stats(db).has_real_music:
        failures |= run_named_steps("nowplaying")
    if not get_catalog_stats(db).has_real_music:
        reasons = [f"  {name}: {reason}" for name, reason in failures.items()]
        raise PlayrecError(
            "\n".join(["No music could be fetched.", *reasons])
            if reasons
            else "Every source of music is skipped: remove a --skip, or run `playrec load FILE...`."
        )
    # Every write costs more as the catalog grows, so the largest part comes last.
    failures |= run_named_steps("enrich", "language", "nowplaying")
    _retire_and_train(db, [], initial_mtime, progress, is_complete=not failures)
    return failures


@_report_full_disk()
def update(
    db: Path | str,
    *,
    keep_days: int = DEFAULT_KEEP_DAYS,
    skip: Collection[str] = (),
    download_directory: Path | str | None = None,
    progress: Progress = SILENT,
) -> dict[str, str]:
    """Add new listens and metadata to `db`, retain the newest `keep_days` days, and train it.

    `skip`, `download_directory` and the return value are as in `setup`.
    """
    _check_day_count("keep_days", keep_days)
    _check_step_names(skip, _LOOKUP_LIMITS)
    db = _prepare_catalog(db, progress)
    stats, initial_mtime = get_catalog_stats(db), _get_mtime(db)
    if not stats.has_real_music:
        raise PlayrecError(f"{db} has no real music to update: start with `playrec setup`.")
    if not stats.days:
        progress.say(str(DATASET_INFO["listenbrainz"]))
    days, since = (
        (keep_days, stats.days[0]) if stats.days else (min(DEFAULT_DAYS, keep_days), date.min)
    )
    steps = {
        "listenbrainz": partial(
            _download_dataset, db, "listenbrainz", days, download_directory, progress, since
        ),
        "enrich": partial(_enrich_catalog, db, _LOOKUP_LIMITS, skip, progress),
    }
    failures = _run_steps(steps, progress)
    _retire_and_train(
        db,
        get_catalog_stats(db).days[:-keep_days],
        initial_mtime,
        progress,
        is_complete=not failures,
    )
    return failures


def _prepare_catalog(db: Path | str, progress: Progress) -> Path:
    """Return the expanded path `db`, after migrating its catalog if that is outdated."""
    path = Path(os.path.expanduser(db))  # noqa: PTH111 (Path.expanduser raises on "~x.duckdb")
    if not path.exists():
        return path
    with duckdb.connect() as connection:
        attach(connection, path, "catalog")
        revision = check_version(connection.execute("use catalog"), path)
    if revision not in COMPATIBLE_REVISIONS:
        with open_draft(path) as draft:
            progress.say("Bringing the catalog up to date")
            retrain_if_needed(draft, progress.say)
    return path


def _download_dataset(
    db: Path,
    name: str,
    days: int,
    download_directory: Path | str | None,
    progress: Progress,
    since: date = date.min,
) -> None:
    download_directory = Path(download_directory) if download_directory else db.parent / "downloads"
    with lock_directory(download_directory):
        if name in DATASETS:
            add_dataset(db, name, download_directory, progress)
        else:
            add_days(db, days, download_directory, progress, since)


def _enrich_catalog(
    db: Path, limits: Mapping[str, int | None], skip: Collection[str], progress: Progress
) -> None:
    selected_limits = {name: limit for name, limit in limits.items() if name not in skip}
    if failures := run_lookups(db, selected_limits, progress):
        raise PlayrecError(f"{'. '.join(failures)}; run `playrec enrich` again to resume.")


def _run_steps(steps: Mapping[str, Callable[[], object]], progress: Progress) -> dict[str, str]:
    """Run every step, and return the reasons of those that failed. A full disk ends the run."""
    failures = {}
    for name, step in steps.items():
        try:
            step()
        except PlayrecError as error:
            if is_disk_full(error):
                raise
            failures[name] = str(error)
            progress.say(f"Going on without all of {name}. {error}")
    return failures


def _retire_and_train(
    db: Path, days: list[date], initial_mtime: int | None, progress: Progress, *, is_complete: bool
) -> None:
    """Retire `days` and train in one write, so that `db` is never without models."""
    if not days and _get_mtime(db) == initial_mtime and get_catalog_stats(db).is_trained:
        if is_complete:
            progress.report("The catalog is up to date.")
        return
    with open_draft(db) as draft:
        connection, settings = draft.connection, TrainSettings.from_record(draft.train_settings)
        if days:
            progress.count("Retiring old listens", 0, None)
            retire_sources(connection, [f"{DAY_PREFIX}{day}" for day in days])
        train_models(connection, settings, on_progress=lambda step: progress.count(step, 0, None))
    retired = f"Retired the listens of {days[0]} to {days[-1]}. " if days else ""
    progress.report(f"{retired}{db} is trained.")


def _get_mtime(db: Path) -> int | None:
    return db.stat().st_mtime_ns if db.exists() else None


def _check_day_count(parameter: str, days: int) -> None:
    if days < 1:
        raise PlayrecError(f"{parameter} must be at least 1, got {days}.")


def _check_step_names(names: Collection[str], valid_names: Collection[str]) -> None:
    if unknown := set(names) - set(valid_names):
        raise PlayrecError(
            f"There is no step {min(unknown)!r}: choose from {', '.join(valid_names)}."
        )
