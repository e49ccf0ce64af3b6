"""Builds the ranker's training queries from held-out playlists.

The index and the factors are fitted without those playlists, so the candidates' features are
distributed as they are for a real request.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from duckdb import DuckDBPyConnection

from playrec_db.batches import map_batches
from playrec_db.methods.best.candidates import Candidates, generate_candidates
from playrec_db.query.match import NO_MATCH, match_titles
from playrec_db.query.seeds import Query, Seed
from playrec_db.storage.index import Index, IntArray
from playrec_db.storage.settings import override_setting
from playrec_db.storage.sql import read_sql

_DEPTH = 500
_SEED_COUNTS = (0, 1, 2, 5, 10, 25, 50, 100)


@dataclass(frozen=True, slots=True)
class HoldoutPlaylist:
    """A playlist that is excluded from one fold of training."""

    playlist_no: int
    title: str | None
    track_nos: list[int]
    owner_no: int
    # All of the owner's playlists, which are held out together.
    owner_playlist_nos: list[int]


@dataclass(frozen=True, slots=True)
class TrainingQuery:
    """The candidates for part of a playlist, and its `hidden` tracks, which are the positives."""

    playlist_no: int
    candidates: Candidates
    hidden: IntArray


def sample_holdout(connection: DuckDBPyConnection, max_playlists: int) -> list[HoldoutPlaylist]:
    """Sample up to `max_playlists` playlists to hold out, deterministically."""
    result = connection.execute(
        read_sql("queries/training/holdout_playlists"), {"max_playlists": max_playlists}
    )
    return [HoldoutPlaylist(*row) for row in result.fetchall()]


def generate_training_queries(
    index: Index, playlists: Sequence[HoldoutPlaylist]
) -> Iterator[TrainingQuery]:
    """Yield a query for each of `playlists`, none of which `index` may have been trained on."""

    def process_batch(batch: Sequence[HoldoutPlaylist]) -> list[TrainingQuery]:
        titles = match_titles(index, [playlist.title for playlist in batch])
        queries, hidden = zip(*map(partial(_split_playlist, index), batch, titles), strict=True)
        return [
            TrainingQuery(playlist.playlist_no, candidates, track_nos)
            for playlist, candidates, track_nos in zip(
                batch, generate_candidates(index, queries, _DEPTH), hidden, strict=True
            )
        ]

    # Batches run in parallel, so DuckDB's threads would oversubscribe the cores.
    with override_setting(index.cursor(), "threads", 1):
        yield from map_batches(playlists, process_batch)


def _split_playlist(
    index: Index, playlist: HoldoutPlaylist, title: list[Seed]
) -> tuple[Query, IntArray]:
    """Split `playlist` at random into a query, which may include `title`, and hidden tracks."""
    rng = random.Random(playlist.playlist_no)
    tracks = playlist.track_nos
    min_count = 0 if playlist.title else 1
    counts = [count for count in _SEED_COUNTS if min_count <= count <= len(tracks) * 2 / 3]
    # Weight the large counts up, since few playlists are long enough for them.
    [count] = rng.choices(counts, [2 + count**0.6 for count in counts])
    is_prefix = rng.random() < (0.5 if count >= 25 else 0.85)
    indices = range(count) if is_prefix else sorted(rng.sample(range(len(tracks)), count))
    seed_track_nos = [tracks[position] for position in indices]

    # Simulate songs that are newer than the catalog, of which only the artists are known.
    [unknown_share] = rng.choices([0, 0.7, 1], [0.8, 0.08, 0.12])
    song_nos, artist_nos = (
        index.array(name)[seed_track_nos].tolist() for name in ("song_nos", "artist_nos")
    )
    seeds = [
        Seed(artist_no=artist_no, matched_by="artist")
        if artist_no != NO_MATCH and rng.random() < unknown_share
        else Seed(track_no, song_no, None if artist_no == NO_MATCH else artist_no, matched_by="id")
        for track_no, song_no, artist_no in zip(seed_track_nos, song_nos, artist_nos, strict=True)
    ]
    has_title = not count or rng.random() < 0.75
    return Query((*seeds, *(title if has_title else ()))), np.setdiff1d(tracks, seed_track_nos)
