"""Loads ListenBrainz's daily dumps as sessions, with one source per day."""

import shutil
import tarfile
from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from playrec_db.errors import PlayrecError
from playrec_db.loading.plays import add_plays
from playrec_db.loading.retraining import retrain_if_needed
from playrec_db.open_data.coverage import DAY_PREFIX, get_catalog_stats
from playrec_db.open_data.dataset_info import OpenDataSettings
from playrec_db.open_data.progress import Progress
from playrec_db.sources.blocking import run_blocking
from playrec_db.sources.http.client import ServiceError
from playrec_db.sources.http.downloads import download_file
from playrec_db.sources.listenbrainz.dumps import (
    FILE_PREFIX,
    Dump,
    extract_parquet_files,
    find_dumps,
)
from playrec_db.storage.sql import read_sql, run_script
from playrec_db.storage.writer import open_draft

_LIMITS = {
    # A phone that was offline sends its listens late. Anything older is imported history.
    "max_delay_days": 3,
    # One listener can play about 400 songs in a day.
    "max_daily_listens": 1000,
    "max_name_length": 500,
    # A real day has about 480,000 distinct songs.
    "max_songs": 150_000,
}


def add_days(
    db: Path, days: int, directory: Path, progress: Progress, since: date = date.min
) -> None:
    """Download into `directory` those of the newest `days` dumps that `db` lacks, and load them.

    Dumps before `since` are skipped. A failed dump does not stop the others, and is raised last.
    """
    try:
        dumps = run_blocking(find_dumps(OpenDataSettings().listenbrainz_dumps_url, days))
    except ServiceError as error:
        raise PlayrecError(f"{error}; try again later.") from None
    if len(dumps) < days and since == date.min:
        progress.say(f"ListenBrainz has only {len(dumps)} of the {days} days.")
    loaded_days = get_catalog_stats(db).days
    dumps = [dump for dump in reversed(dumps) if dump.day >= since and dump.day not in loaded_days]
    _delete_stale_files(directory, pending_dumps=dumps)
    if not dumps:
        progress.report("Nothing new: the catalog already has ListenBrainz's newest days.")
        return
    megabytes = sum(dump.size for dump in dumps) / 1e6
    progress.say(f"Fetching {megabytes:,.0f} MB: listens of {dumps[0].day} to {dumps[-1].day}.")
    failures = []
    for dump in dumps:
        try:
            _add_day(db, dump, directory, progress)
        except ServiceError as error:
            failures.append(f"The listens of {dump.day} are missing: {error}.")
    if failures:
        raise PlayrecError(" ".join([*failures, "Run the command again to fetch what is missing."]))


def _add_day(db: Path, dump: Dump, directory: Path, progress: Progress) -> None:
    archive = directory / dump.file_name
    if not archive.exists():
        run_blocking(
            download_file(dump.file, archive, partial(progress.transfer, f"Fetching {dump.day}"))
        )
    progress.count(f"Loading {dump.day}", 0, None)
    with (
        TemporaryDirectory(prefix=FILE_PREFIX, dir=directory) as unpack_directory,
        open_draft(db, create=True) as draft,
    ):
        connection = draft.connection
        counts = _read_plays(connection, archive, Path(unpack_directory))
        session_count = add_plays(
            connection, f"{DAY_PREFIX}{dump.day}", connection.table("dumped_plays")
        )
        retrain_if_needed(draft)
    archive.unlink()
    progress.report(
        "{day}: {sessions:,} sessions from {:,} listens. Left out: {:,} of imported history, "
        "{:,} of floods, {:,} without a usable name, {:,} of rare songs.".format(
            *counts, day=dump.day, sessions=session_count
        )
    )


def _read_plays(
    connection: duckdb.DuckDBPyConnection, archive: Path, directory: Path
) -> tuple[int, ...]:
    """Create the temporary table `dumped_plays` from `archive`; return kept and dropped counts."""
    try:
        paths = [str(path) for path in extract_parquet_files(archive, directory)]
        if not paths:
            raise tarfile.ReadError("the archive has no Parquet file")
        run_script(connection, "queries/open_data/fresh_listens", paths=paths, **_LIMITS)
    except (tarfile.TarError, duckdb.ProgrammingError, duckdb.DataError):
        archive.unlink()
        raise ServiceError("the dump is in a form unknown to playrec") from None
    for step in ("split_credits", "plays"):
        run_script(connection, f"queries/open_data/{step}", **_LIMITS)
    [counts] = connection.execute(
        read_sql("queries/open_data/count_listens"), {"paths": paths}
    ).fetchall()
    for table in ("fresh_listens", "flooding_users", "split_credits", "named_plays"):
        connection.execute(f"drop table temp.{table}")
    return counts


def _delete_stale_files(directory: Path, pending_dumps: Sequence[Dump]) -> None:
    """Delete the files of an interrupted run from `directory`, except those of `pending_dumps`."""
    pending_names = tuple(dump.file_name for dump in pending_dumps)
    for path in directory.glob(f"{FILE_PREFIX}*"):
        if path.is_dir():
            shutil.rmtree(path)
        elif not path.name.startswith(pending_names):
            path.unlink()
