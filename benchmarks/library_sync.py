"""Times `playrec library sync` and the first mixes, against a fake Jellyfin server on loopback.

Run `python -m benchmarks.library_sync --db playrec.duckdb`. It works on a copy of the catalog.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import duckdb
import typer

import playrec_db
from tests.fakes.jellyfin import API_KEY, USER, build_item, run_jellyfin

MIX_COUNT, MIX_LENGTH = 50, 25
STEPS = {"first sync": "sync", "mixes": "mixes", "unchanged sync": "sync"}


def measure_sync(db: Path = Path("playrec.duckdb"), song_count: int = 50_000) -> None:
    """Print the seconds of each step, for a library of up to `song_count` songs from `db`."""
    with duckdb.connect(db, read_only=True) as connection:
        query = Path(__file__).with_suffix(".sql").read_text(encoding="utf-8")
        rows = connection.execute(query, {"song_count": song_count}).fetchall()
    # As in real collections, the catalog lacks a third of the songs, and a ninth by artist too.
    items = [
        build_item(
            index,
            artist if index % 9 else f"Artist {index // 90}",
            title if index % 3 else f"Unreleased Song {index}",
            int(index % 50 == 0),
        )
        for index, (artist, title) in enumerate(rows)
    ]
    with TemporaryDirectory() as directory, run_jellyfin(items) as server:
        environment = os.environ | {
            "PLAYREC_DB": str(shutil.copy(db, directory)),
            "PLAYREC_JELLYFIN_URL": server.url,
            "PLAYREC_JELLYFIN_USER": USER,
            "PLAYREC_JELLYFIN_API_KEY": API_KEY,
        }
        for label, name in STEPS.items():
            command = [sys.executable, "-m", "playrec_db", "library", name, "--server", "jellyfin"]
            started_at = time.perf_counter()
            subprocess.run(command, env=environment, check=True)
            typer.echo(f"{label}: {time.perf_counter() - started_at:.1f} s")
        _measure_mix(environment["PLAYREC_DB"])


def _measure_mix(db: str) -> None:
    """Print the time from opening `db` to its first mix, and the median time of later ones."""
    started_at, durations = time.perf_counter(), []
    with playrec_db.open(db) as catalog:
        for song in Random(0).choices(catalog.library.songs, k=MIX_COUNT):
            catalog.library.mix([song.item_id], MIX_LENGTH)
            durations.append(time.perf_counter() - started_at)
            started_at = time.perf_counter()
    typer.echo(f"opening and the first mix: {durations[0]:.1f} s")
    typer.echo(f"a mix of {MIX_LENGTH} songs: {1000 * median(durations[1:]):.0f} ms")


if __name__ == "__main__":
    typer.run(measure_sync)
