"""XML: the libraries of Apple Music and rekordbox, XSPF, and any repeated element of tracks."""

import plistlib
import re
from array import array
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ExpatError

from defusedxml import ElementTree

from playrec_db.sources.files.cell_types import FILM_REASON
from playrec_db.sources.files.documents import Document
from playrec_db.sources.files.layout import Row, find_layout
from playrec_db.sources.files.parsed_file import (
    SPOKEN_WORD_REASON,
    ParsedFile,
    ParsedPlaylist,
    UnsupportedFileError,
)
from playrec_db.sources.files.readers import entries, nested
from playrec_db.sources.files.readers.records import Record, format_cell, tabulate_records
from playrec_db.sources.files.table import SAMPLE_ROWS, drop_undecodable
from playrec_db.sources.files.track_parser import RowError, TrackParser

# The source key of each field. The other keys describe files and playback, and are ignored.
_APPLE_KEYS = {"title": "Name", "artist": "Artist", "album": "Album", "genre": "Genre"}
_APPLE_KEYS |= {"year": "Year", "duration_ms": "Total Time", "tempo": "BPM"}
_REKORDBOX_KEYS = _APPLE_KEYS | {"duration_ms": "", "duration_seconds": "TotalTime"}
_REKORDBOX_KEYS |= {"tempo": "AverageBpm", "key": "Tonality"}
_APPLE_VIEWS = {"Master", "Distinguished Kind", "Folder", "Music"}
_BUILT_IN_REASON = "is a folder or one of Apple's built-in lists"
_APPLE_FILMS = {"Movie", "TV Show"}
_MUSIC_WORDS = r"(?i)track|artist|song|\.(mp3|m4a|flac|ogg|opus|wav|wma|aiff?)\b"
# plistlib raises these for a corrupt file.
_CORRUPTION_ERRORS = (ParseError, ExpatError, LookupError, AttributeError, TypeError)


def read_xml(document: Document, text: str, parsed: ParsedFile, mapping: Mapping[str, str]) -> None:
    """Parse the XML `text` of `document` into `parsed`, with the fields that `mapping` assigns."""
    # The text is decoded already, whatever its declaration says.
    text = re.sub(r"^<\?xml[^>]{0,200}>", "", text.lstrip())
    is_plist = "<plist" in text[:1000]
    if not re.search("<key>Tracks</key>" if is_plist else _MUSIC_WORDS, text) and not mapping:
        raise _build_no_tracks_error(document)
    with document.translate_errors(*_CORRUPTION_ERRORS):
        if is_plist:
            return _read_apple(
                document, plistlib.loads(text.encode(), fmt=plistlib.FMT_XML), parsed
            )
        try:
            root = ElementTree.fromstring(text)
        except ParseError:
            if document.is_discovered and not re.search(
                r"(?i)<(\w{1,20}:)?(track|playlist|smil)", text
            ):
                raise _build_no_tracks_error(document) from None
            raise
    if root.tag == "DJ_PLAYLISTS":
        return _read_rekordbox(document, root, parsed)
    if root.find("{*}trackList") is not None:
        tracks = [_parse_xspf_children(track) for track in root.iterfind(".//{*}track")]
        title = root.findtext("{*}title", "").strip()
        # VLC gives every list this title.
        name = title if title != "Playlist" else None
        return entries.read_entries(document, map(entries.parse_xspf_track, tracks), parsed, name)
    groups = nested.group_xml(root)
    track_group = nested.find_track_group(groups, mapping)
    if library := track_group and nested.find_references(groups, track_group[0]):
        return _read_library(document, *library, parsed)
    if not nested.read_groups(document, groups, parsed, mapping, "track"):
        raise _build_no_tracks_error(document)
    return None


def _build_no_tracks_error(document: Document) -> UnsupportedFileError:
    return document.build_unsupported_error(
        "is XML, but holds no playlists: if an element repeats for each track, name its fields "
        "with --map artist=NAME --map title=NAME, or else export the playlist as M3U or CSV"
    )


def _parse_xspf_children(element: Element) -> dict[str, Any]:
    """Return the text of each child of `element`, as a list for the tags that XSPF may repeat."""
    record: dict[str, Any] = {}
    for child in element:
        name = child.tag.rpartition("}")[2]
        text = (child.findtext("name") or child.text or "").strip()
        if name in ("identifier", "location"):
            record.setdefault(name, []).append(text)
        else:
            record[name] = text
    return record


def _read_apple(document: Document, library: Any, parsed: ParsedFile) -> None:
    tracks = {}
    for key, track in library["Tracks"].items():
        if track.get("Podcast") or track.get("Audiobook") or _APPLE_FILMS & track.keys():
            reason = FILM_REASON if _APPLE_FILMS & track.keys() else SPOKEN_WORD_REASON
            parsed.add_rejection(f"track {key}", reason, format_cell(track.get("Name")))
        else:
            explicit = track.get("Explicit") or (False if track.get("Clean") else None)
            tracks[key] = _rename_keys(track, _APPLE_KEYS) | {"explicit": explicit}
    playlists = []
    for playlist in library.get("Playlists", ()):
        name = format_cell(playlist.get("Name"))
        keys = [str(item["Track ID"]) for item in playlist.get("Playlist Items", ())]
        if _APPLE_VIEWS.isdisjoint(playlist) and playlist.get("Visible", True):
            playlists.append((name, keys))
        elif keys:
            parsed.add_rejection(f"playlist {name}", _BUILT_IN_REASON, name)
    _read_library(document, tracks, playlists, parsed)


def _read_rekordbox(document: Document, root: Element, parsed: ParsedFile) -> None:
    collection = root.findall("COLLECTION/TRACK")
    tracks = {
        element.get("TrackID", ""): _rename_keys(element.attrib, _REKORDBOX_KEYS)
        for element in collection
    }
    # A playlist names its tracks by their id or by their file.
    ids = {element.get("Location", ""): element.get("TrackID", "") for element in collection}
    playlists = [
        (node.get("Name", ""), [ids.get(key := element.get("Key", ""), key) for element in node])
        for node in root.iterfind(".//NODE[TRACK]")
    ]
    _read_library(document, tracks, playlists, parsed)


def _rename_keys(track: Record, keys: Mapping[str, str]) -> dict[str, Any]:
    return {field: track.get(key) for field, key in keys.items() if key}


def _read_library(
    document: Document,
    tracks: Mapping[str, Record],
    playlists: Iterable[tuple[str, list[str]]],
    parsed: ParsedFile,
) -> None:
    """Add `tracks`, a mapping by key, and `playlists` of those keys to `parsed`."""
    document.count_rows(len(tracks))
    rows = (cells for _, cells in tabulate_records(lambda: enumerate(tracks.values())))
    head_rows = list(islice(rows, SAMPLE_ROWS))
    if not (layout := find_layout(head_rows, {})):
        return
    parser, track_indexes = TrackParser(layout), {}
    keys = list(tracks)
    body: Iterable[Row] = enumerate(chain(head_rows[1:], rows), 1)
    if document.violated_encoding:
        body = drop_undecodable(body, layout, document, parsed, "track")
    for row_number, cells in body:
        key = keys[row_number - 1]
        try:
            track_indexes[key] = parsed.add_track(parser.parse_row(cells, f"track {key}", parsed))
        except RowError as error:
            parsed.add_rejection(f"track {key}", str(error), ", ".join(filter(None, cells)))
    for name, keys in playlists:
        document.count_rows(1)
        if entry_indexes := array(
            "i", [track_indexes[key] for key in keys if key in track_indexes]
        ):
            parsed.playlists.append(ParsedPlaylist(entry_indexes, name=name or None))
        else:
            parsed.add_rejection(f"playlist {name}", "has no tracks", name)
