"""Reads JSON: slices, services' exports and API responses, JSPF, arrays and JSON Lines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import DecodeError, ValidationError, json

from playrec_db.sources.files.documents import Document, open_text
from playrec_db.sources.files.layout import MAX_HEADER_ROWS, find_layout
from playrec_db.sources.files.parsed_file import ParsedFile, UnsupportedFileError
from playrec_db.sources.files.readers import entries, nested
from playrec_db.sources.files.readers.json_records import (
    find_records,
    flatten_account_playlists,
    flatten_record,
    is_feedback_record,
)
from playrec_db.sources.files.readers.records import Record, format_cell, tabulate_records
from playrec_db.sources.files.readers.slices import read_slice
from playrec_db.sources.files.table import read_table


def is_json_lines(head_lines: Sequence[str]) -> bool:
    """Return whether `head_lines` have one JSON object per line."""
    lines = [line for line in head_lines if line.startswith("{")]
    if len(lines) < 2 or "".join(head_lines).lstrip().startswith("["):
        return False
    return sum(_decode_record(line) is not None for line in lines) > len(lines) / 3


def read_json_lines(
    document: Document, encoding: str, parsed: ParsedFile, mapping: Mapping[str, str]
) -> None:
    """Parse `document`, which is JSON Lines in `encoding`, into `parsed` with `mapping`."""
    invalid_lines: dict[int, str] = {}

    def iter_records() -> Iterator[tuple[int, Record]]:
        with open_text(document, encoding) as text:
            for line_number, line in enumerate(text, 1):
                if (record := _decode_record(line)) is not None:
                    yield line_number, record
                elif line.strip():
                    invalid_lines[line_number] = line.strip()
                    document.check_rows(len(invalid_lines))

    _, first = next(iter_records())
    if isinstance(first.get("tracks"), list):
        document.check_size(document.unpacked_bytes, document.limits.in_memory_bytes)
        read_json(
            document, _encode_slice([record for _, record in iter_records()]), parsed, mapping
        )
    else:
        head_records = [
            record for _, (_, record) in zip(range(MAX_HEADER_ROWS), iter_records(), strict=False)
        ]
        flatten = (
            flatten_record
            if _has_tracks(list(map(flatten_record, head_records)), mapping)
            else nested.flatten_object
        )
        if any(map(is_feedback_record, head_records)) or not _has_tracks(
            list(map(flatten, head_records)), mapping
        ):
            raise _build_no_tracks_error(document, head_records)
        rows = tabulate_records(
            lambda: ((line_number, flatten(record)) for line_number, record in iter_records())
        )
        read_table(document, rows, parsed, mapping, row_label="line")
    for line_number, line in invalid_lines.items():
        parsed.add_rejection(f"line {line_number}", "is not a JSON object", line)


def read_json(
    document: Document, data: bytearray | str, parsed: ParsedFile, mapping: Mapping[str, str]
) -> None:
    """Parse the JSON `data` of `document` into `parsed` with `mapping`, first trying a slice."""
    try:
        try:
            read_slice(data, parsed)
            if _has_other_schema(data, parsed):
                parsed.playlists.clear()
                parsed.rejections.clear()
                parsed.is_slice = False
                return _read_nested(document, _decode_json(data), parsed, mapping)
            document.count_rows(sum(len(playlist.entries) + 1 for playlist in parsed.playlists))
        except ValidationError as schema_error:
            _read_non_slice(document, _decode_json(data), str(schema_error), parsed, mapping)
    except (DecodeError, UnicodeError, RecursionError) as error:
        prefix = data[:4096] if isinstance(data, str) else data[:4096].decode(errors="ignore")
        if document.is_discovered and not re.search("(?i)track|artist|playlist", prefix):
            raise _build_no_tracks_error(document) from None
        raise document.build_corruption_error(error) from None


def _read_non_slice(
    document: Document,
    value: Any,
    schema_error: str,
    parsed: ParsedFile,
    mapping: Mapping[str, str],
) -> None:
    def read_records(records: Sequence[Record], name: str | None = None) -> None:
        rows = tabulate_records(lambda: enumerate(records, 1))
        read_table(document, rows, parsed, mapping, row_label="item", default_name=name)

    match value:
        case {
            "playlists": [
                {"tracks": [{"title": _}, *_]} | {"items": [{"title": _} | {"artist": _}, *_]},
                *_,
            ]
        }:
            parsed.playlists.clear()  # Those decoded before the slice's schema failed.
            _read_nested(document, value, parsed, mapping)
        case {"playlists": [{"items": list()}, *_] as playlists}:
            read_records(list(flatten_account_playlists(playlists, parsed)))
            for playlist in parsed.playlists:
                playlist.external_id = None  # It was only an index in this export.
        case {"playlists": [{"tracks": list()}, *_]}:
            raise document.build_error(f"is not a valid slice ({schema_error}): fix or replace it")
        case [{"tracks": list()}, *_]:
            read_json(document, _encode_slice(value), parsed, mapping)
        case {"playlist": {"track": list() as tracks} as playlist}:
            xspf_entries = [
                entries.parse_xspf_track(track) for track in tracks if isinstance(track, dict)
            ]
            entries.read_entries(document, xspf_entries, parsed, format_cell(playlist.get("title")))
        case _:
            # In a directory, a single object about a track is an audio file's sidecar.
            may_be_record = not document.is_discovered or "listened_at" in flatten_record(value)
            records = find_records(value) or ([value] if may_be_record else [])
            document.check_rows(len(records))
            head_records = records[:MAX_HEADER_ROWS]
            if any(map(is_feedback_record, head_records)):
                raise _build_no_tracks_error(document)
            if _has_tracks(list(map(flatten_record, head_records)), mapping):
                read_records(
                    list(map(flatten_record, records)),
                    _get_playlist_name(value) if records != [value] else None,
                )
            else:
                _read_nested(document, value, parsed, mapping)


def _has_other_schema(data: bytearray | str, parsed: ParsedFile) -> bool:
    """Return whether `data` was read as a slice into `parsed`, but has none of a slice's keys."""
    if parsed.tracks or not parsed.rejections:
        return False
    return "track_uri" not in data if isinstance(data, str) else b"track_uri" not in data


def _read_nested(
    document: Document, value: Any, parsed: ParsedFile, mapping: Mapping[str, str]
) -> None:
    groups = nested.group_json(value)
    if not nested.read_groups(document, groups, parsed, mapping, "item"):
        largest = max(groups.values(), key=len, default=[])
        raise _build_no_tracks_error(document, [item.record for item in largest[:MAX_HEADER_ROWS]])


def _has_tracks(records: Sequence[Record], mapping: Mapping[str, str]) -> bool:
    """Return whether the keys of `records` identify tracks. Ids alone also occur in logs."""
    layout = find_layout(
        [cells for _, cells in tabulate_records(lambda: enumerate(records))], mapping
    )
    return bool(layout and layout.is_named and not layout.is_ambiguous)


def _build_no_tracks_error(
    document: Document, records: Sequence[Record] = ()
) -> UnsupportedFileError:
    keys = ", ".join({key: None for record in records for key in record})
    advice = f", or name its keys ({keys[:200]}) with --map artist=KEY --map title=KEY"
    return document.build_unsupported_error(
        "is JSON, but holds no playlists or listening: give a slice, a service's export, JSPF, or "
        f"an array of tracks{advice if keys else ''}"
    )


def _get_playlist_name(value: Any) -> str | None:
    if not isinstance(value, dict):
        return None
    is_library = "bannedTracks" in value or "albums" in value
    name = format_cell(value.get("name") or value.get("title"))
    return name or ("Liked Songs" if is_library else None)


def _encode_slice(playlists: list[Any]) -> str:
    return json.encode({"playlists": playlists}).decode()


def _decode_json(data: bytearray | str) -> Any:
    try:
        return json.decode(data)
    except DecodeError:
        if not isinstance(data, str) or "NaN" not in data:
            raise
        # Python's json module writes a missing number as NaN.
        return json.decode(re.sub(r'(?<=": )NaN(?=[,}\n])', "null", data))


def _decode_record(line: str) -> Record | None:
    try:
        record = _decode_json(line)
    except (DecodeError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
