"""Generates the queries for both systems, from playlists that are not in the training data."""

from typing import Any

import numpy as np
from numpy.random import Generator

from benchmarks.data.music import Names
from benchmarks.data.playlists import MAX_LENGTH, PlaylistSampler, SampledPlaylist

TIMED_REQUEST_COUNT = 200
# The challenge's ten tasks: seed count, has a title, random seeds, range of playlist lengths.
TASKS = [
    (0, True, False, (10, 50)),
    (1, True, False, (10, 40)),
    (5, True, False, (10, 100)),
    (5, False, False, (40, 100)),
    (10, True, False, (40, 100)),
    (10, False, False, (40, 100)),
    (25, True, False, (101, 250)),
    (25, True, True, (101, 250)),
    (100, True, False, (150, 250)),
    (100, True, True, (150, 250)),
]


def build_challenge(
    sampler: PlaylistSampler, names: Names, count: int, rng: Generator
) -> tuple[list[dict[str, Any]], list[list[str]]]:
    """Return `count` queries that cycle through `TASKS`, and the hidden URIs of each."""
    tasks = [TASKS[index % len(TASKS)] for index in range(count)]
    lengths = np.array([rng.integers(*lengths, endpoint=True) for *_, lengths in tasks])
    queries, ground_truth = [], []
    for index, playlist in enumerate(sampler.sample_playlists(lengths, rng)):
        seed_count, has_title, has_random_seeds, _ = tasks[index]
        order = rng.permutation(len(playlist.tracks)) if has_random_seeds else range(seed_count)
        positions = sorted(int(position) for position in order[:seed_count])
        query = _build_query(names, playlist, positions, has_title)
        queries.append({"pid": 2_000_000 + index, **query})
        hidden = np.setdiff1d(playlist.tracks, playlist.tracks[positions])
        ground_truth.append([names.get_uri(track) for track in hidden.tolist()])
    return queries, ground_truth


def build_requests(
    sampler: PlaylistSampler, names: Names, seed_count: int, rng: Generator
) -> list[dict[str, Any]]:
    """Return the timed requests, each with a title and `seed_count` seeds."""
    playlists = sampler.sample_playlists(np.full(TIMED_REQUEST_COUNT, MAX_LENGTH), rng)
    return [
        _build_query(names, playlist, list(range(seed_count)), has_title=True)
        for playlist in playlists
    ]


def _build_query(
    names: Names, playlist: SampledPlaylist, positions: list[int], has_title: bool
) -> dict[str, Any]:
    title = {"name": names.format_playlist_title(playlist.title, spelling=0)} if has_title else {}
    tracks = [
        {"pos": position, **names.get_track_fields(int(playlist.tracks[position]))._asdict()}
        for position in positions
    ]
    return {
        **title,
        "num_samples": len(positions),
        "num_holdouts": len(playlist.tracks) - len(positions),
        "num_tracks": len(playlist.tracks),
        "tracks": tracks,
    }
