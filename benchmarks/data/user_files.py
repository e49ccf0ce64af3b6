"""One user's files, generated from a dataset's held-out playlists."""

import csv
import json
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.data.dataset import Dataset

LIBRARY_SONG_COUNT = 7785
EXPORT_COUNT = 2000
PLAY_COUNT = 100_000
_EXPORT_SONGS = 25
_PLAYS_PER_DAY = 40
_PLAY_MS = 200_000


def write_library(dataset: Dataset, path: Path) -> Path:
    """Write one large library CSV from `dataset` to `path`, and return `path`."""
    distinct = {track["track_uri"]: track for track in _read_entries(dataset)}
    _write_export(path, list(distinct.values())[:LIBRARY_SONG_COUNT])
    return path


def write_exports(dataset: Dataset, directory: Path) -> Path:
    """Write many small playlist CSVs from `dataset` to `directory`, and return `directory`."""
    directory.mkdir(exist_ok=True)
    entries = cycle(_read_entries(dataset))
    for number in range(EXPORT_COUNT):
        _write_export(directory / f"playlist {number}.csv", list(islice(entries, _EXPORT_SONGS)))
    return directory


def write_history(dataset: Dataset, path: Path) -> Path:
    """Write plays from `dataset` to `path`, as a Spotify extended streaming history."""
    plays = []
    for number, track in enumerate(islice(cycle(_read_entries(dataset)), PLAY_COUNT)):
        day, index = divmod(number, _PLAYS_PER_DAY)
        ended = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(day, milliseconds=index * _PLAY_MS)
        plays.append(
            {
                "ts": f"{ended:%Y-%m-%dT%H:%M:%SZ}",
                "ms_played": _PLAY_MS,
                "master_metadata_track_name": track["track_name"],
                "master_metadata_album_artist_name": track["artist_name"],
                "spotify_track_uri": track["track_uri"],
            }
        )
    path.write_text(json.dumps(plays), encoding="utf-8")
    return path


def _read_entries(dataset: Dataset) -> list[dict[str, Any]]:
    return [track for request in dataset.read("requests_250") for track in request["tracks"]]


def _write_export(path: Path, tracks: list[dict[str, Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, ["track_uri", "track_name", "artist_name"], "", "ignore")
        table.writeheader()
        table.writerows(tracks)
