"""The files of the RecSys Challenge 2018: the challenge set and a submission."""

import csv
import gzip
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO, cast

import msgspec

from playrec_db.errors import PlayrecError
from playrec_db.types import Playlist, Ranking, TrackRef

LIST_LENGTH = 500


class _Track(msgspec.Struct):
    track_uri: str
    track_name: str | None = None
    artist_name: str | None = None
    pos: int = 0


class _ChallengePlaylist(msgspec.Struct):
    """A challenge playlist. `num_holdouts` and `num_tracks` are ignored: requests lack them."""

    pid: int
    name: str | None = None
    tracks: list[_Track] = []


class _ChallengeSet(msgspec.Struct):
    playlists: list[_ChallengePlaylist]


def read_challenge_set(path: Path) -> dict[int, Playlist]:
    """Return the playlists of the challenge set at `path`, by pid."""
    try:
        with _select_opener(path)(path, "rt", encoding="utf-8-sig") as file:
            playlists = msgspec.json.decode(file.read(), type=_ChallengeSet).playlists
    except (OSError, EOFError, ValueError, msgspec.DecodeError) as error:
        raise PlayrecError(
            f"{path} cannot be read as a challenge set ({error}): give the challenge_set.json file."
        ) from None
    return {
        playlist.pid: Playlist(
            tuple(
                TrackRef(
                    track.track_uri, track.track_name, tuple(filter(None, [track.artist_name]))
                )
                for track in sorted(playlist.tracks, key=lambda track: track.pos)
            ),
            playlist.name,
        )
        for playlist in playlists
    }


def write_submission(
    path: Path, team: str, email: str, playlists: dict[int, Playlist], rankings: Iterable[Ranking]
) -> None:
    """Write a header of `team` and `email` to `path`, then the `rankings` of `playlists`."""
    with _select_opener(path)(path, "wt", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["team_info", team, email])
        for pid, ranking in zip(playlists, rankings, strict=True):
            if len(ranking.uris) < LIST_LENGTH:
                raise PlayrecError(
                    f"A submission needs {LIST_LENGTH} Spotify ids for each playlist, and the "
                    "catalog has too few: load more playlists with ids, then train."
                )
            writer.writerow([pid, *ranking.uris])


def _select_opener(path: Path) -> Callable[..., TextIO]:
    return cast(Callable[..., TextIO], gzip.open if path.suffix.lower() == ".gz" else open)
