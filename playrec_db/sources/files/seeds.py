"""Converts parsed files into the playlists that seed a request."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from playrec_db.sources.files.columns import check_mapping
from playrec_db.sources.files.detection import read_document
from playrec_db.sources.files.discovery import find_documents
from playrec_db.sources.files.documents import Document
from playrec_db.sources.files.limits import FILE_LIMITS, Usage
from playrec_db.sources.files.parsed_file import (
    FEATURES,
    BadFileError,
    ParsedFile,
    Track,
    UnsupportedFileError,
)
from playrec_db.sources.references import Playlist, TrackRef

# Longer than any real name or credit. Truncating bounds the cost of matching.
_MAX_NAME_LENGTH = 300
_MAX_ARTIST_COUNT = 10
_MAX_TITLE_COUNT = 5


def read_playlists(
    path: Path | str, mapping: Mapping[str, str] | None = None
) -> Iterator[Playlist]:
    """Yield the playlists in the file, directory or archive at `path`.

    A table of tracks and a listening history each count as one playlist. `mapping` assigns columns
    to fields, by name or number.
    """
    for playlist in parse_playlists(str(path), find_documents([path]), mapping=mapping):
        yield (
            playlist
            if len(playlist.tracks) <= FILE_LIMITS.seeds
            else merge_playlists([playlist], FILE_LIMITS.seeds)
        )


def read_merged_playlist(path: Path | str, mapping: Mapping[str, str] | None = None) -> Playlist:
    """Merge the playlists that `read_playlists` finds for `path` and `mapping` into one."""
    return merge_playlists(
        parse_playlists(str(path), find_documents([path]), mapping=mapping), FILE_LIMITS.seeds
    )


def merge_playlists(playlists: Iterable[Playlist], max_tracks: int) -> Playlist:
    """Merge `playlists` without duplicates, sampling evenly above `max_tracks` tracks."""
    playlists = list(playlists)
    tracks = list(dict.fromkeys(track for playlist in playlists for track in playlist.tracks))
    titles = dict.fromkeys(playlist.title for playlist in playlists if playlist.title)
    notes = list(dict.fromkeys(note for playlist in playlists for note in playlist.notes))
    if len(tracks) > max_tracks:
        notes.append(f"Used an even sample of {max_tracks:,} of the file's {len(tracks):,} tracks.")
        tracks = [tracks[step * len(tracks) // max_tracks] for step in range(max_tracks)]
    # The joined titles of an entire library would be meaningless as a theme.
    title = ", ".join(titles)[:_MAX_NAME_LENGTH] if len(titles) <= _MAX_TITLE_COUNT else None
    return Playlist(tuple(tracks), title or None, tuple(notes))


def parse_playlists(
    source_name: str,
    documents: Iterable[Document],
    usage: Usage | None = None,
    mapping: Mapping[str, str] | None = None,
) -> list[Playlist]:
    """Return the playlists in `documents`, parsed with `mapping`. Errors name `source_name`.

    If `usage` is given, the limits apply to the total of all documents that share it.
    """
    playlists: list[Playlist] = []
    skip_errors: list[UnsupportedFileError] = []
    aggregator = None
    check_mapping(mapping := mapping or {})
    missing_columns = set(mapping.values())
    for document in documents:
        parsed = ParsedFile()
        document.previous_usage = usage or Usage()
        try:
            read_document(document, parsed, mapping)
        except UnsupportedFileError as error:
            if not document.is_discovered:
                raise
            skip_errors.append(error)
            continue
        finally:
            document.previous_usage.rows += document.row_count
            document.previous_usage.unpacked_bytes += document.unpacked_bytes
        missing_columns -= parsed.mapped_columns
        tracks, notes = list(map(_build_track_ref, parsed.tracks)), _build_notes(parsed)
        if parsed.plays:
            from playrec_db.sources.files.history_seeds import (
                HistoryAggregator,
            )  # Arrow is slow to import.

            aggregator = aggregator or HistoryAggregator()
            aggregator.add_plays(parsed.plays, tracks, notes)
        elif not parsed.playlists:
            playlists.append(Playlist(tuple(tracks), notes=notes))
        playlists += (
            Playlist(tuple(tracks[index] for index in playlist.entries), playlist.name, notes)
            for playlist in parsed.playlists
        )
    playlists += aggregator.build_playlists() if aggregator else []
    if not playlists:
        reason = f" {skip_errors[0]}" if skip_errors else ""
        raise BadFileError(
            f"{source_name} holds no playlist: give a file with tracks in it.{reason}"
        )
    if missing_columns:
        raise BadFileError(f"{source_name} has no column {min(missing_columns)!r}: check --map.")
    if skip_errors:
        count = len(skip_errors)
        note = f"Passed over {count:,} file{'s' * (count > 1)} with no playlist."
        playlists[0] = replace(playlists[0], notes=(*playlists[0].notes, note))
    return playlists


def _build_track_ref(track: Track) -> TrackRef:
    artists = (track.credit,) if track.credit else track.artists[:_MAX_ARTIST_COUNT]
    return TrackRef(
        uri=track.uri and track.uri[:_MAX_NAME_LENGTH],
        title=track.title and track.title[:_MAX_NAME_LENGTH],
        artists=tuple(artist[:_MAX_NAME_LENGTH] for artist in artists),
        isrc=track.isrc,
        mbid=track.mbid,
        features={name: value for name in FEATURES if (value := getattr(track, name)) is not None},
    )


def _build_notes(parsed: ParsedFile) -> tuple[str, ...]:
    reasons = Counter(row.reason for row in parsed.rejections if row.field is None)
    notes = [
        f"Skipped a row that {reason}." if count == 1 else f"Skipped {count:,} rows: each {reason}."
        for reason, count in reasons.items()
    ]
    if parsed.is_inferred and parsed.tracks:
        first = parsed.tracks[0]
        notes.append(
            f"The file has no header: read {first.artist!r:.100} as an artist and "
            f"{first.title!r:.100} as a title."
        )
    if parsed.encoding and not parsed.encoding.startswith("utf"):
        notes.append(f"Read the file as {parsed.encoding}. If names are wrong, save it as UTF-8.")
    return tuple(notes)
