"""Ranks tracks by a method's scores alone, as the challenge and evaluation need."""

from collections.abc import Sequence

import numpy as np

from playrec_db.blas import limit_blas_threads
from playrec_db.methods.base import Method
from playrec_db.query.match import match_playlists
from playrec_db.storage.index import Index
from playrec_db.types import Playlist, Ranking


@limit_blas_threads()
def rank_tracks(
    index: Index, method: Method, n: int, need_uri: bool, playlists: Sequence[Playlist]
) -> list[Ranking]:
    """Return the top `n` tracks of `method` for each of `playlists`, padded with popular ones.

    With `need_uri`, tracks without a Spotify URI are skipped.
    """
    track_ids, spotify_ids = index.array("track_ids"), index.array("spotify_ids")
    queries = match_playlists(index, playlists)
    rankings = []
    for query, scores in zip(queries, method.score_and_validate(queries, n), strict=True):
        track_nos = scores.track_nos
        if need_uri:
            track_nos = track_nos[spotify_ids[track_nos] != b""]
        scored_count = len(track_nos)
        if scored_count < n:
            excluded = np.append(track_nos, query.track_nos)
            eligible = np.flatnonzero(spotify_ids) if need_uri else np.arange(len(track_ids))
            popular = np.setdiff1d(eligible[: n + len(excluded)], excluded)
            track_nos = np.append(track_nos, popular[: n - scored_count])
        uris = [
            f"spotify:track:{spotify_id.decode()}" if spotify_id else None
            for spotify_id in spotify_ids[track_nos].tolist()
        ]
        rankings.append(Ranking(track_ids[track_nos].tolist(), len(track_nos) - scored_count, uris))
    return rankings
