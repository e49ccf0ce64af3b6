"""Detects a file's format from its content, and dispatches it to that format's reader."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import chain, islice

from playrec_db.sources.files.columns import DISLIKED_LIST, normalize_name
from playrec_db.sources.files.documents import (
    UTF_8,
    ZIP_MAGIC,
    Document,
    open_text,
)
from playrec_db.sources.files.layout import MAX_HEADER_ROWS
from playrec_db.sources.files.parsed_file import ParsedFile, UnsupportedFileError
from playrec_db.sources.files.readers import delimited, json_files, lists, workbooks, xml_files
from playrec_db.sources.files.table import build_no_header_error, read_table

_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*(\[\s*)?[{\]"])')
_SLICE = re.compile(rb'\s*\{\s*"(info|playlists|date)"\s*:\s*[{\["]')
_HTML = re.compile(r"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|table|div|meta)\b")
_XML = re.compile(r"\s*<([?!]|[A-Za-z][\w:.-]*(\s[^<>]*=|/?>\s*(<|$)))")
# Documentation may quote a header or contain dashes, and so be mistaken for a playlist.
_DOCUMENTATION_NAME = re.compile(
    r"(?i)((\w{1,30}[ _-])?(read.?me|description)([ _-]\w+)?|licen[cs]e(-\w+)?|copying|changelog"
    r"|about)(\.(txt|md|rst))?|.*\.(description|nfo|cue|lrc|html?|rtf)|.*(?<!scrobbler)\.log"
)
_TABLE_SUFFIXES = (".csv", ".tsv")


def read_document(document: Document, parsed: ParsedFile, mapping: Mapping[str, str]) -> None:
    """Parse `document` into `parsed`. `mapping` assigns columns to fields, by name or number.

    Raises UnsupportedFileError if it has no tracks, and BadFileError if it is corrupt or too large.
    """
    name = document.file_name
    if document.is_discovered and (
        _DOCUMENTATION_NAME.fullmatch(name) or DISLIKED_LIST.search(normalize_name(name))
    ):
        raise document.build_unsupported_error(
            "is excluded by its name: pass its path directly to load it"
        )
    head = document.read_head()
    if _SLICE.match(head) and b'"playlists"' in head:  # Large, so skip the text scan.
        json_files.read_json(document, document.read_into(parsed.buffer), parsed, mapping)
        parsed.file_format = "JSON"
    elif head.startswith(b"PAR1"):
        from playrec_db.sources.files.readers.parquet import read_parquet

        read_parquet(document, parsed, mapping)
    elif head.startswith(ZIP_MAGIC):
        workbooks.read_workbook(document, parsed, mapping)
    elif encoding := document.scan_text():
        parsed.encoding = None if encoding == UTF_8 else encoding
        _read_text(document, encoding, parsed, mapping)
    else:
        raise _build_unknown_format_error(document, [])
    _check_has_tracks(document, parsed)


def _read_text(
    document: Document, encoding: str, parsed: ParsedFile, mapping: Mapping[str, str]
) -> None:
    with open_text(document, encoding) as text:
        head_lines = list(islice(text, 2 * MAX_HEADER_ROWS))
        lines, prefix = chain(head_lines, text), "".join(line[:200] for line in head_lines)
        if json_files.is_json_lines(head_lines):
            json_files.read_json_lines(document, encoding, parsed, mapping)
            parsed.file_format = "JSON Lines"
        elif _HTML.match(prefix):
            raise document.build_unsupported_error(
                "is a web page, which is no kind of file that playrec reads: export it as CSV or "
                "JSON, or paste its table into a spreadsheet"
            )
        elif _JSON.match(prefix) or _XML.match(prefix):
            document.check_size(document.unpacked_bytes, document.limits.in_memory_bytes)
            read = json_files.read_json if _JSON.match(prefix) else xml_files.read_xml
            read(document, "".join(lines), parsed, mapping)
            parsed.file_format = "JSON" if _JSON.match(prefix) else "XML"
        elif lists.is_playlist_format(head_lines):
            lists.read_list(document, head_lines, lines, parsed)
        elif (dialect := delimited.find_dialect(head_lines, mapping)) and (
            dialect.is_named or not lists.is_track_list(head_lines) or dialect.width > 1
        ):
            rows = delimited.split_rows(lines, dialect, parsed)
            read_table(document, rows, parsed, mapping, "line")
            if document.is_discovered and _is_false_table(
                document, parsed, dialect.preamble_length
            ):
                raise _build_unknown_format_error(document, [])
        elif header := delimited.find_aligned_header(head_lines, mapping):
            read_table(
                document, delimited.split_aligned_rows(lines, header), parsed, mapping, "line"
            )
        elif table := delimited.find_table(head_lines):
            raise build_no_header_error(document, table)
        elif lists.is_track_list(head_lines) and not (
            document.is_discovered and lists.is_sentence(head_lines)
        ):
            lists.read_list(document, head_lines, lines, parsed)
        else:
            raise _build_unknown_format_error(
                document, [line for line in head_lines if line.strip()]
            )


def _is_false_table(document: Document, parsed: ParsedFile, preamble_length: int) -> bool:
    """Return whether most rows of `document` were rejected, as in prose that quotes a header."""
    rejected_count = sum(row.field is None for row in parsed.rejections)
    row_count = document.row_count - preamble_length
    return 2 * rejected_count > row_count and not document.file_name.lower().endswith(
        _TABLE_SUFFIXES
    )


def _check_has_tracks(document: Document, parsed: ParsedFile) -> None:
    is_history = parsed.plays is not None
    if parsed.plays if is_history else parsed.tracks:
        return
    if any(playlist.entries for playlist in parsed.playlists):
        return
    if parsed.rejections:
        [(reason, _)] = Counter(row.reason for row in parsed.rejections).most_common(1)
        location = next(row.place for row in parsed.rejections if row.reason == reason)
        raise document.build_unsupported_error(
            f"has no track that can be read ({location} {reason}): fix the file"
        )
    if not parsed.playlists:
        raise document.build_unsupported_error(
            "holds no tracks: pass a file with at least one track"
        )


def _build_unknown_format_error(document: Document, lines: list[str]) -> UnsupportedFileError:
    if lines and document.file_name.lower().endswith(_TABLE_SUFFIXES):
        return build_no_header_error(
            document, [re.split("[,;\t|]", line.strip()) for line in lines]
        )
    problem = "is no kind of file that playrec reads" if document.stored_bytes else "is empty"
    return document.build_unsupported_error(
        f"{problem}: give an export of playlists or listening, a table with a header (CSV, "
        "Parquet, xlsx), a player's playlist (M3U, PLS, XSPF, XML), or lines of `Artist - Title`"
    )
