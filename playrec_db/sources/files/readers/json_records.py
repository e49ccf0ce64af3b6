"""Locates the track records in services' JSON, and flattens them."""

from collections.abc import Iterator
from typing import Any

from msgspec import json

from playrec_db.sources.files.parsed_file import ParsedFile
from playrec_db.sources.files.readers.records import Record

_CONTAINER_KEYS = (
    *("tracks", "songs", "items", "track", "audio_features", "data"),
    *("scrobbles", "recenttracks", "lovedtracks", "toptracks", "payload", "listens"),
)
_SPOTIFY_KEYS = (
    "uri",
    "artists",
    "album",
    "duration_ms",
    "explicit",
    "popularity",
    "added_at",
    "played_at",
)


def find_records(value: Any, depth: int = 0) -> list[Any]:
    """Return the array of tracks or plays in `value`, concatenating pages of an API's responses."""
    if isinstance(value, dict) and depth < 3:
        arrays = (find_records(value[key], depth + 1) for key in _CONTAINER_KEYS if key in value)
        return next(filter(None, arrays), [])
    match value:
        case [list(), *_] | [{"track": list()} | {"recenttracks": dict()}, *_] if not depth:
            return [record for page in value for record in find_records(page, 1)]
        case list():
            return value
    return []


def flatten_record(record: Any) -> Record:
    """Return `record` with a known service's nested track fields moved to the top level."""
    match record:
        case {"track_metadata": dict() as metadata}:
            return _flatten_listen(record, metadata)
        case {"track": dict() as track} | {"item": dict() as track}:
            rest = {key: value for key, value in record.items() if value is not track}
            return _flatten_track(rest | _coerce_dict(track))
        case {"track": None} | {"item": None} if "added_at" in record:  # Withdrawn from Spotify.
            return {"added_at": record["added_at"]}
        case dict():
            return _flatten_track(record)
    return {}


def is_feedback_record(record: Any) -> bool:
    """Return whether `record` is ListenBrainz feedback (pinned, loved or hated), not a listen."""
    return isinstance(record, dict) and "track_metadata" in record and "created" in record


def _flatten_track(record: dict[str, Any]) -> Record:
    match record:
        case {"artist": {"mbid": _}} | {"albumId": _}:  # Last.fm's is often not a recording's.
            return {key: value for key, value in record.items() if key != "mbid"}
        case {"type": "track" | "episode", "uri": _, "name": title}:  # Spotify's Web API.
            album, artists = _coerce_dict(record.get("album")), record.get("artists")
            credits = artists if isinstance(artists, list) else []
            return {key: record[key] for key in _SPOTIFY_KEYS if key in record} | {
                "title": title,
                "artist_uris": [_coerce_dict(credit).get("uri") for credit in credits] or None,
                "album_uri": album.get("uri"),
                "release_date": album.get("release_date"),
                "isrc": _coerce_dict(record.get("external_ids")).get("isrc"),
            }
    return record


def _flatten_listen(listen: dict[str, Any], metadata: dict[str, Any]) -> Record:
    """Merge a ListenBrainz `listen` with the submitted and matched fields of its `metadata`."""
    submitted, matched = (
        _coerce_dict(metadata.get("additional_info")),
        _coerce_dict(metadata.get("mbid_mapping")),
    )
    artists = None
    match matched.get("artists"), submitted.get("artist_names"):
        case [_, *_] as credits, _:
            artists = [_coerce_dict(credit).get("artist_credit_name") for credit in credits]
        case _, [_, *_] as names:
            artists = names
    return {
        "listened_at": listen.get("listened_at") or listen.get("timestamp"),
        "listener": listen.get("user_name"),
        "artist": artists or metadata.get("artist_name"),
        "title": metadata.get("track_name"),
        "album": metadata.get("release_name"),
        "mbid": submitted.get("recording_mbid") or matched.get("recording_mbid"),
        "uri": submitted.get("spotify_id"),
        "isrc": submitted.get("isrc"),
        "duration_ms": submitted.get("duration_ms"),
    }


def _coerce_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def flatten_account_playlists(playlists: list[Any], parsed: ParsedFile) -> Iterator[Record]:
    """Yield a record for each entry of `playlists`, which come from Spotify's account export."""
    for index, playlist in enumerate(playlists, 1):
        match playlist:
            case {"items": [_, *_] as items}:
                playlist_fields = {
                    "playlist_id": index,
                    "playlist": playlist.get("name"),
                    "description": playlist.get("description"),
                    "followers": playlist.get("numberOfFollowers"),
                    "modified_at": playlist.get("lastModifiedDate"),
                }
                yield from (playlist_fields | _flatten_account_item(item) for item in items)
            case _:
                parsed.add_rejection(
                    f"playlist {index}", "has no tracks", json.encode(playlist).decode()
                )


def _flatten_account_item(item: Any) -> dict[str, Any]:
    match item:
        case {"track": dict() as track}:
            return _coerce_dict(track)
        case {"localTrack": {"uri": uri}}:
            return {"trackUri": uri}
        case {"episode": dict() as spoken_item} | {"audiobook": dict() as spoken_item}:
            uri = spoken_item.get("episodeUri") or "spotify:audiobook"
            return {"trackUri": uri, "trackName": spoken_item.get("episodeName")}
    return {}
