"""XML and JSON of no known schema, in which the largest repeated element is the table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from playrec_db.sources.files.columns import DISLIKED_LIST, normalize_name
from playrec_db.sources.files.documents import Document
from playrec_db.sources.files.layout import Layout, find_layout
from playrec_db.sources.files.parsed_file import ParsedFile
from playrec_db.sources.files.readers import entries
from playrec_db.sources.files.readers.records import Record, format_cell, tabulate_records
from playrec_db.sources.files.table import SAMPLE_ROWS, read_table

_MAX_DEPTH = 12
_MAX_GROUPS_TRIED = 20
_NAME_KEYS = ("name", "title", "localtitle", "playlistname", "playlisttitle")
_REFERENCE = re.compile(r"(?i)^(key|ref|location|path|(track|song)?_?id)$")
# These have a name and an artist too.
_NOT_TRACKS = re.compile(r".*(album|artist|release|show|episode|podcast|book|search|event)e?s?")
# Keys under which an API wraps a record's own fields.
_WRAPPERS = {"track", "song", "attributes", "metadata", "snippet", "item", "recording", "tags"}


class Item(NamedTuple):
    """One occurrence of a repeated element."""

    # The identity of its container, and the name of the nearest ancestor that has one.
    parent_id: int
    parent_name: str
    record: Record


# The occurrences of each element, in document order.
Groups = dict[str, list[Item]]


def group_json(value: Any) -> Groups:
    """Return the objects in all the arrays of `value`, grouped by their path."""
    groups: Groups = defaultdict(list)

    def visit(node: Any, path: tuple[str, ...], name: str) -> None:
        if len(path) > _MAX_DEPTH or (path and DISLIKED_LIST.search(path[-1])):
            return
        if isinstance(node, dict):
            name = _get_name(node) or name
            for key, child in node.items():
                if isinstance(child, dict | list):
                    visit(child, (*path, normalize_name(key)), name)
        elif isinstance(node, list):
            for child in node:
                if isinstance(child, dict):
                    groups["/".join(path)].append(Item(id(node), name, flatten_object(child)))
                    visit(child, path, name)
                elif isinstance(child, list):
                    visit(child, (*path, ""), name)

    visit(value, (), "")
    return groups


def flatten_object(record: Record) -> Record:
    """Return `record` with the fields of a wrapped track moved to the top level."""
    flattened = dict(record)
    for key, child in record.items():
        if key.lower() in _WRAPPERS and isinstance(child, dict):
            flattened |= child | {key: None, "title": format_cell(child) or record.get("title")}
    return flattened


def group_xml(root: Element) -> Groups:
    """Return the elements below `root`, grouped by their own tag and their parent's."""
    groups: Groups = defaultdict(list)

    def visit(parent: Element, name: str, depth: int) -> None:
        for child in parent if depth < _MAX_DEPTH else ():
            record = flatten_element(child)
            groups[f"{_get_tag(parent)}/{_get_tag(child)}"].append(Item(id(parent), name, record))
            if len(child):
                visit(child, _get_name(record) or name, depth + 1)

    visit(root, _get_name(flatten_element(root)) or root.findtext("head/title", "").strip(), 0)
    return groups


def flatten_element(element: Element) -> dict[str, str]:
    """Return the attributes of `element`, and the text and attributes of its children."""
    record = dict(element.attrib)
    if text := (element.text or "").strip():
        record[_get_tag(element)] = text
    for child in element:
        tag = _get_tag(child)
        text = child.findtext("{*}name") or child.findtext("{*}title") or child.text or ""
        if text := text.strip() or child.get("name", ""):
            record.setdefault(tag, text)
        for key, value in child.attrib.items():
            # `<ALBUM TITLE="..."/>` is the album's title, but `<INFO GENRE="..."/>` the track's.
            is_qualified = key.lower() in (*_NAME_KEYS, "id", "mbid", "type")
            record.setdefault(f"{tag} {key}" if is_qualified else key, value)
    record.pop("mbid", None)  # Last.fm's is often not a recording's.
    return record


def _get_tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _get_name(record: Record) -> str:
    names = (value for key, value in record.items() if key.lower() in _NAME_KEYS)
    return next((name for name in names if isinstance(name, str)), "")


def find_track_group(
    groups: Groups, mapping: Mapping[str, str]
) -> tuple[list[Item], Layout] | None:
    """Return the largest of `groups` with fields for an artist and a title, and its layout."""
    for items in _get_candidates(groups):
        sample = [item.record for item in items[:SAMPLE_ROWS]]
        head_rows = [cells for _, cells in tabulate_records(lambda: enumerate(sample))]  # noqa: B023
        layout = find_layout(head_rows, mapping)
        if layout and layout.start == 1 and layout.has_names and not layout.is_ambiguous:
            return items, layout
    return None


def _get_candidates(groups: Groups) -> list[list[Item]]:
    paths = [path for path in groups if not _NOT_TRACKS.fullmatch(path.lower())]
    return sorted((groups[path] for path in paths), key=len, reverse=True)[:_MAX_GROUPS_TRIED]


def read_groups(
    document: Document,
    groups: Groups,
    parsed: ParsedFile,
    mapping: Mapping[str, str],
    row_label: str,
) -> bool:
    """Add the tracks or file paths in `groups` to `parsed`, and return whether there were any."""
    if track_group := find_track_group(groups, mapping):
        items, layout = track_group
        is_grouped = layout.is_history or not {"playlist", "playlist_id"}.isdisjoint(layout.columns)
        for name, records in (
            [("", [item.record for item in items])] if is_grouped else _split_containers(items)
        ):
            rows = tabulate_records(lambda: enumerate(records, 1))  # noqa: B023
            read_table(document, rows, parsed, mapping, row_label, name)
        return True
    for items in _get_candidates(groups):
        sample = items[:SAMPLE_ROWS]
        if 2 * sum(bool(_get_path(item.record)) for item in sample) > len(sample):
            for name, records in _split_containers(items):
                entries.read_entries(document, map(_build_entry, records), parsed, name)
            return True
    return False


def _build_entry(record: Record) -> entries.Entry:
    """Return the entry for the path in `record`, with the title and author beside it, if any."""
    fields = {key.lower(): format_cell(value) for key, value in record.items()}
    artist = fields.get("author") or fields.get("creator", "")
    return entries.Entry(0, _get_path(record), fields.get("title", ""), artist)


def _get_path(record: Record) -> str:
    """Return the value of `record` that is the path of a local audio file, or ""."""
    texts = (value for value in record.values() if isinstance(value, str))
    return next(
        (
            text
            for text in texts
            if entries.AUDIO_SUFFIX.search(text) and not text.startswith("http")
        ),
        "",
    )


def _split_containers(items: Sequence[Item]) -> Iterator[tuple[str, list[Record]]]:
    """Yield the name and records of each container of `items`; unnamed ones are pages of one."""
    containers: dict[tuple[int, str], list[Record]] = defaultdict(list)
    for item in items:
        containers[item.parent_id if item.parent_name else 0, item.parent_name].append(item.record)
    return ((name, records) for (_, name), records in containers.items())


def find_references(
    groups: Groups, tracks: list[Item]
) -> tuple[dict[str, Record], list[tuple[str, list[str]]]] | None:
    """Return `tracks` by key and the playlists of those keys, if another group refers to them."""
    keys = {
        key: str(index) for index, item in enumerate(tracks, 1) for key in _get_keys(item.record)
    }
    track_parents = {item.parent_id for item in tracks}
    # An element inside a track has the track's title as its `parent_name`.
    titles = {_get_name(item.record) for item in tracks} | {""}
    for items in _get_candidates(groups):
        is_in_track = all(item.parent_name in titles for item in items)
        if is_in_track or items[0].parent_id in track_parents:
            continue
        playlists = [
            (name, [_get_reference(record, keys) for record in records])
            for name, records in _split_containers(items)
        ]
        resolved_count = sum(bool(key) for _, references in playlists for key in references)
        if 2 * resolved_count > len(items):
            return {str(index): item.record for index, item in enumerate(tracks, 1)}, playlists
    return None


def _get_keys(record: Record) -> list[str]:
    """Return the ids and the path by which a playlist may refer to the track `record`."""
    fields = {key.lower(): format_cell(value) for key, value in record.items()}
    joined_path = "".join(fields.get(part, "") for part in ("volume", "dir", "file"))
    ids = (fields.get(key, "") for key in ("id", "trackid", "songid", "location", "path"))
    return list(filter(None, [joined_path, *ids]))


def _get_reference(record: Record, keys: Mapping[str, str]) -> str:
    cells = (format_cell(value) for key, value in record.items() if _REFERENCE.search(key))
    return next((keys[cell] for cell in cells if cell in keys), "")
