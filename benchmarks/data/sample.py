"""Extracts the sample behind the headline results from the real MPD."""

import gzip
import json
import shutil
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, cycle, islice
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.data.dataset import Dataset, Query
from benchmarks.data.generate import SLICE_SIZE
from benchmarks.data.queries import TASKS, TIMED_REQUEST_COUNT

Playlist = dict[str, Any]

# Training takes the playlists before these, and any later one with enough followers.
_HELD_OUT = range(3000, 4000)
_MIN_FOLLOWERS = 10


def take_sample(dataset: Dataset, directories: Sequence[Path], features: Path | None) -> None:
    """Write `dataset` from the MPD slices in `directories` and the optional `features` table.

    `shape.json` is written last, and marks the dataset as complete.
    """
    paths = [path for directory in directories for path in directory.rglob("mpd.slice.*")]
    with ProcessPoolExecutor() as pool:
        selected = sorted(
            chain(*pool.map(_select_playlists, paths)), key=lambda playlist: playlist["pid"]
        )
    held_out = [playlist for playlist in selected if playlist["pid"] in _HELD_OUT]
    training = [playlist for playlist in selected if playlist["pid"] not in _HELD_OUT]
    if not held_out or not training:
        raise SystemExit("--mpd must contain the MPD's slices, including mpd.slice.3000-3999.json.")

    dataset.slices.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(training), SLICE_SIZE):
        text = json.dumps({"playlists": training[start : start + SLICE_SIZE]})
        (dataset.slices / f"mpd.slice.{start:07}.json").write_text(text, encoding="utf-8")
    if features:
        shutil.copyfile(features, dataset.directory / f"features{''.join(features.suffixes)}")
    _write_queries(dataset, held_out)
    dataset.write("shape", {"playlists": len(training)})


def _select_playlists(path: Path) -> list[Playlist]:
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [
        playlist
        for playlist in json.loads(text)["playlists"]
        if playlist["pid"] < _HELD_OUT.stop or playlist["num_followers"] >= _MIN_FOLLOWERS
    ]


def _write_queries(dataset: Dataset, playlists: list[Playlist]) -> None:
    """Write a query for each of `playlists` in every task that its length qualifies for."""
    rng = Random(0)
    queries: list[Query] = []
    ground_truth = []
    for seed_count, has_title, has_random_seeds, (min_length, max_length) in TASKS:
        for playlist in playlists:
            uris = [track["track_uri"] for track in playlist["tracks"]]
            if min_length <= len(uris) <= max_length:
                positions = (
                    rng.sample(range(len(uris)), seed_count)
                    if has_random_seeds
                    else range(seed_count)
                )
                if hidden := set(uris).difference(uris[position] for position in positions):
                    tracks = [
                        playlist["tracks"][position] | {"pos": position}
                        for position in sorted(positions)
                    ]
                    title = {"name": playlist["name"]} if has_title else {}
                    queries.append({"pid": len(queries), **title, "tracks": tracks})
                    ground_truth.append(sorted(hidden))
    dataset.write("challenge_set", {"playlists": queries})
    dataset.write("answers", ground_truth)

    entries = [track for playlist in playlists for track in playlist["tracks"]]
    dataset.write("names", {t["track_uri"]: [t["artist_name"], t["track_name"]] for t in entries})
    # Few playlists have 250 tracks, so a request continues into the next longest.
    by_length = sorted(playlists, key=lambda playlist: -len(playlist["tracks"]))
    for seed_count in (25, 250):
        requests = []
        for start in range(min(TIMED_REQUEST_COUNT, len(by_length))):
            tracks = cycle(track for playlist in by_length[start:] for track in playlist["tracks"])
            requests.append(
                {"name": by_length[start]["name"], "tracks": [*islice(tracks, seed_count)]}
            )
        dataset.write(f"requests_{seed_count}", requests)
