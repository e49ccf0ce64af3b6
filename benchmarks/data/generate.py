"""Generates a dataset: slices, features and queries. The output is deterministic per size."""

import gzip
import json
import shutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow.csv
from numpy.random import Generator
from rich.console import Console
from rich.progress import track

from benchmarks.data.dataset import Dataset
from benchmarks.data.music import IntArray, Music, Names, build_features_table, generate_music
from benchmarks.data.playlists import MAX_LENGTH, PlaylistSampler, SampledPlaylist, sample_lengths
from benchmarks.data.queries import build_challenge, build_requests

SLICE_SIZE = 1000
# An uncompressed slice, plus both systems' models.
_BYTES_PER_PLAYLIST = 45_000
_ENTRY_PREFIXES = [f'{"":16}{{\n{"":20}"pos": {position}, \n' for position in range(MAX_LENGTH)]


def generate_dataset(dataset: Dataset, size: int, compress: bool = False) -> None:
    """Write `size` playlists to `dataset`, gzipped if `compress` or if disk space is short.

    `shape.json` is written last, and marks the dataset as complete.
    """
    dataset.slices.mkdir(parents=True, exist_ok=True)
    for stale_path in dataset.slices.glob("mpd.slice.*"):
        stale_path.unlink()
    compress = compress or shutil.disk_usage(dataset.directory).free < size * _BYTES_PER_PLAYLIST

    music = generate_music()
    sampler, names = PlaylistSampler(music), Names(music)
    writer = SliceWriter(music, names)
    counts, titles = np.zeros(len(music.weight), np.int64), set[int]()
    for first_pid in track(range(0, size, SLICE_SIZE), "Generating", console=Console(stderr=True)):
        rng = np.random.default_rng([1, first_pid])
        playlists = sampler.sample_playlists(
            sample_lengths(min(SLICE_SIZE, size - first_pid), rng), rng
        )
        writer.write(dataset.slices, first_pid, playlists, rng, compress)
        np.add.at(counts, np.concatenate([playlist.tracks for playlist in playlists]), 1)
        titles.update(playlist.title for playlist in playlists)
    features = dataset.directory / "features.csv"
    pyarrow.csv.write_csv(build_features_table(music, names, np.flatnonzero(counts)), features)

    rng = np.random.default_rng(2)
    queries, ground_truth = build_challenge(sampler, names, min(10_000, size // 100 * 10), rng)
    dataset.write("challenge_set", {"version": "v1", "playlists": queries})
    dataset.write("answers", ground_truth)
    for seeds in (25, 250):
        dataset.write(f"requests_{seeds}", build_requests(sampler, names, seeds, rng))

    megabytes = sum(path.stat().st_size for path in dataset.slices.iterdir()) // 10**6
    shape = {"playlists": size, **_compute_statistics(music, counts), "titles": len(titles)}
    dataset.write("shape", shape | {"megabytes": megabytes, "gzipped": compress})


def _compute_statistics(music: Music, counts: IntArray) -> dict[str, int]:
    seen = counts > 0
    frequencies = np.sort(counts[seen])[::-1]
    return {
        "entries": int(counts.sum()),
        "tracks": len(frequencies),
        "albums": len(np.unique(music.album[seen])),
        "artists": len(np.unique(music.artist[seen])),
        "top track": int(frequencies[0]),
        "twentieth track": int(frequencies[19]),
        "tracks seen once": int((frequencies == 1).sum()),
    }


class SliceWriter:
    """Writes playlists in the exact format of the MPD's slices, whitespace included.

    Each track's JSON is cached, since `json.dumps` with an indent is too slow for a million
    playlists.
    """

    def __init__(self, music: Music, names: Names) -> None:
        self._music, self._names = music, names
        self._get_entry_suffix = cache(self._format_entry_suffix)

    def write(
        self,
        directory: Path,
        first_pid: int,
        playlists: list[SampledPlaylist],
        rng: Generator,
        compress: bool,
    ) -> None:
        """Write `playlists` to a slice in `directory`, with pids from `first_pid`."""
        span = f"{first_pid}-{first_pid + len(playlists) - 1}"
        info = {"generated_on": "2017-12-03 08:41:42.057563", "slice": span, "version": "v1"}
        bodies = [
            self._format_playlist(pid, playlist, rng)
            for pid, playlist in enumerate(playlists, first_pid)
        ]
        text = (
            f'{{\n    "info": {{\n{_format_fields(info, 8)}\n    }}, \n    "playlists": [\n'
            + ", \n".join(bodies)
            + "\n    ]\n}"
        ).encode()
        if compress:
            (directory / f"mpd.slice.{span}.json.gz").write_bytes(gzip.compress(text, 1, mtime=0))
        else:
            (directory / f"mpd.slice.{span}.json").write_bytes(text)

    def _format_playlist(self, pid: int, playlist: SampledPlaylist, rng: Generator) -> str:
        tracks = playlist.tracks.tolist()
        leading_fields = {
            "name": self._names.format_playlist_title(playlist.title, spelling=pid),
            "collaborative": "true" if rng.random() < 0.02 else "false",
            "pid": pid,
            "modified_at": 1_509_494_400 - 86_400 * int(rng.exponential(380)),
            "num_tracks": len(tracks),
            "num_albums": len(set(self._music.album[playlist.tracks].tolist())),
            "num_followers": int(rng.zipf(2.5)),
        }
        trailing_fields: dict[str, object] = {
            "num_edits": 1 + int(len(tracks) * rng.random() / 2),
            "duration_ms": int(self._names.durations[playlist.tracks].sum()),
            "num_artists": len(set(self._music.artist[playlist.tracks].tolist())),
        }
        if rng.random() < 0.02:
            trailing_fields["description"] = self._names.get_track_fields(tracks[0]).album_name
        entries = ", \n".join(
            map(str.__add__, _ENTRY_PREFIXES, map(self._get_entry_suffix, tracks))
        )
        return (
            f"{'':8}{{\n{_format_fields(leading_fields, 12)}, \n"
            f'{"":12}"tracks": [\n{entries}\n{"":12}], \n'
            f"{_format_fields(trailing_fields, 12)}\n{'':8}}}"
        )

    def _format_entry_suffix(self, track: int) -> str:
        return f"{_format_fields(self._names.get_track_fields(track)._asdict(), 20)}\n{'':16}}}"


def _format_fields(values: Mapping[str, object], indent: int) -> str:
    margin = " " * indent
    return margin + json.dumps(values, separators=(f", \n{margin}", ": "))[1:-1]
