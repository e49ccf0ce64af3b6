"""Describes a parsed file for the load summary."""

from playrec_db.sources.files.parsed_file import FEATURES, ParsedFile

_TRACK_FIELDS = ("artist", "title", "album", "uri")
_MAX_VALUE_LENGTH = 60
_MAX_FEATURES = 3


def describe_kind(parsed: ParsedFile) -> str:
    """Return the format of the file that gave `parsed`, and what it was read as."""
    parts = []
    if parsed.playlists:
        parts.append("one playlist" if len(parsed.playlists) == 1 else "playlists")
    if parsed.plays:
        parts.append("a listening history")
    return f"{parsed.file_format}, read as {' and '.join(parts) or 'tracks with no playlist'}"


def describe_first_row(parsed: ParsedFile) -> str:
    """Return the fields of the first entry, play or track in `parsed`, or "" if it has none."""
    fields: dict[str, object] = {}
    track_index = parsed.first_track_index
    if playlist := next((playlist for playlist in parsed.playlists if playlist.entries), None):
        fields["playlist"], track_index = playlist.name, playlist.entries[0]
    elif parsed.plays:
        [play] = parsed.plays.select(["played_at", "track"]).slice(0, 1).to_pylist()
        fields["played_at"], track_index = f"{play['played_at']:%Y-%m-%d %H:%M:%S}", play["track"]
    # An entry of a slice may refer to a track of an earlier file.
    if 0 <= (index := track_index - parsed.first_track_index) < len(parsed.tracks):
        track = parsed.tracks[index]
        features = [name for name in FEATURES if getattr(track, name) is not None]
        fields |= {name: getattr(track, name) for name in _TRACK_FIELDS}
        fields["artist"] = track.credit or track.artist
        fields["uri"] = None if track.title else track.uri
        fields |= {name: getattr(track, name) for name in features[:_MAX_FEATURES]}
    return ", ".join(
        f"{name} {value[:_MAX_VALUE_LENGTH] if isinstance(value, str) else value!r}"
        for name, value in fields.items()
        if value is not None
    )
