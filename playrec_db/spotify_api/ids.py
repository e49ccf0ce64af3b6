"""Converts between Spotify's ids and the catalog's track and artist numbers."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from playrec_db.errors import PlayrecError
from playrec_db.query.match import NO_MATCH, match_external_ids
from playrec_db.storage.index import Index

_SPOTIFY_ID = re.compile(r"[0-9A-Za-z]{22}")


class UnknownIdError(PlayrecError):
    """The catalog has no data for a well-formed Spotify id."""


class ArtistIds(NamedTuple):
    # An artist may have several ids.
    artist_nos: dict[str, int]
    # By artist_no: the id that has the most tracks.
    spotify_ids: dict[int, str]


def validate_ids(parameter: str, spotify_ids: Sequence[str]) -> None:
    """Raise if any of `spotify_ids`, given as `parameter`, is malformed."""
    for spotify_id in spotify_ids:
        if not _SPOTIFY_ID.fullmatch(spotify_id):
            raise PlayrecError(
                f"{parameter} has an invalid id, {spotify_id[:60]!r}: "
                "give the 22 letters and digits at the end of a Spotify URI."
            )


def require_track_ids(index: Index) -> None:
    """Raise unless some track of `index` has a Spotify id."""
    if not index.get_or_load(require_track_ids, lambda _: any(index.array("spotify_ids"))):
        raise PlayrecError(
            "No track in the catalog has a Spotify id: load a file that has them, "
            "or run `playrec enrich`."
        )


def find_track_nos(index: Index, spotify_ids: Sequence[str]) -> list[int | None]:
    """Return the track_no of each of `spotify_ids`, or None if the catalog lacks it."""
    uris = [f"spotify:track:{spotify_id}" for spotify_id in spotify_ids]
    return [None if no == NO_MATCH else no for no in match_external_ids(index, uris).tolist()]


def get_artist_ids(index: Index) -> ArtistIds:
    """Return the Spotify ids of those artists of `index` who have any."""
    return index.get_or_load(ArtistIds, _load_artist_ids)


def _load_artist_ids(index: Index) -> ArtistIds:
    artist_nos = dict(index.fetch_rows("queries/spotify_api/artist_ids"))
    return ArtistIds(artist_nos, {no: spotify_id for spotify_id, no in artist_nos.items()})
