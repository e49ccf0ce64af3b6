"""Builds Spotify's track and artist objects. A field that the catalog lacks is null or empty."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from playrec_db.spotify_api.ids import get_artist_ids
from playrec_db.storage.index import Index
from playrec_db.storage.queries import to_json

JsonObject = dict[str, Any]


class _TrackRow(NamedTuple):
    title: str
    # The lead artist first.
    artist_nos: list[int]
    album: str | None
    album_id: str | None
    year: int | None
    duration_ms: int | None
    explicit: bool | None
    isrc: str | None
    popularity: int
    artist_popularity: int | None
    artist_genres: list[str]


def build_identifiers(kind: str, spotify_id: str | None) -> JsonObject:
    """Return the fields that identify `spotify_id`, whose `kind` is track, artist or album."""
    url = f"https://open.spotify.com/{kind}/{spotify_id}"
    return {
        "id": spotify_id,
        "type": kind,
        "uri": spotify_id and f"spotify:{kind}:{spotify_id}",
        "href": spotify_id and f"https://api.spotify.com/v1/{kind}s/{spotify_id}",
        "external_urls": {"spotify": url} if spotify_id else {},
    }


def fetch_track_objects(index: Index, track_nos: Sequence[int]) -> list[JsonObject]:
    """Return the track object of each of `track_nos`, all of which have a Spotify id."""
    rows = _fetch_track_rows(index, track_nos)
    artists = _fetch_simplified_artists(index, (no for row in rows for no in row.artist_nos))
    spotify_ids = index.array("spotify_ids")
    return [
        build_identifiers("track", spotify_ids[track_no].decode())
        | {
            "name": row.title,
            "artists": [artists[no] for no in row.artist_nos],
            "album": _build_album(row, [artists[no] for no in row.artist_nos[:1]]),
            "duration_ms": row.duration_ms,
            "explicit": row.explicit,
            "popularity": row.popularity,
            "external_ids": {"isrc": row.isrc} if row.isrc else {},
            "available_markets": [],
            "disc_number": None,
            "track_number": None,
            "preview_url": None,
            "is_local": False,
        }
        for track_no, row in zip(track_nos, rows, strict=True)
    ]


def fetch_artist_objects(index: Index, artist_nos: list[int]) -> list[JsonObject]:
    """Return the artist object of each of `artist_nos`, all of whom are a track's lead artist."""
    top_track_nos = index.array("artist_tracks")[index.array("artist_starts")[artist_nos]]
    artists = _fetch_simplified_artists(index, artist_nos)
    return [
        artists[no]
        | {
            "genres": row.artist_genres,
            "popularity": row.artist_popularity,
            "followers": {"href": None, "total": None},
            "images": [],
        }
        for no, row in zip(
            artist_nos, _fetch_track_rows(index, top_track_nos.tolist()), strict=True
        )
    ]


def _fetch_track_rows(index: Index, track_nos: Sequence[int]) -> list[_TrackRow]:
    rows = index.fetch_rows("queries/spotify_api/tracks", track_nos=to_json(track_nos))
    rows_by_track = {track_no: _TrackRow(*columns) for track_no, *columns in rows}
    return [rows_by_track[track_no] for track_no in track_nos]


def _fetch_simplified_artists(index: Index, artist_nos: Iterable[int]) -> dict[int, JsonObject]:
    spotify_ids = get_artist_ids(index).spotify_ids
    rows = index.fetch_rows("queries/spotify_api/artist_names", artist_nos=to_json([*artist_nos]))
    return {
        no: build_identifiers("artist", spotify_ids.get(no)) | {"name": name} for no, name in rows
    }


def _build_album(row: _TrackRow, artists: list[JsonObject]) -> JsonObject:
    return build_identifiers("album", row.album_id) | {
        "name": row.album or "",
        "artists": artists,
        "album_type": None,
        "total_tracks": None,
        "release_date": str(row.year) if row.year else None,
        "release_date_precision": "year" if row.year else None,
        "available_markets": [],
        "images": [],
    }
