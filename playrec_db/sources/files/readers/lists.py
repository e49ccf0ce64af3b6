"""Reads files with one track per line: M3U, PLS, links and `Artist - Title` text."""

import re
from collections.abc import Iterable, Iterator, Sequence

from playrec_db.sources.files.documents import Document
from playrec_db.sources.files.names import split_at_first_dash
from playrec_db.sources.files.parsed_file import ParsedFile
from playrec_db.sources.files.readers.entries import (
    AUDIO_SUFFIX,
    Entry,
    is_spotify_reference,
    read_entries,
)

# Also the minute at which a track starts in a mix.
_BULLET = re.compile(r"^(?:(?:\d{1,4}[.):]|[-*•]|\[?\d\d?(?::\d\d){1,2}\]?)\s+){1,3}")
# The date, the time or both, at the start of each line of a log.
_CLOCK = r"\d\d?(?::\d\d){1,2}(?:[.,]\d+)?(?: ?[AP]M|Z)?"
_LOG_TIME = re.compile(
    rf"^[\[(]?(?:\d{{1,4}}[-./]\d\d?[-./]\d{{2,4}}(?:,? {_CLOCK}|T{_CLOCK})?|{_CLOCK})[\])]?"
    r"\s+(?:[-–—:|]\s+)?"
)
_DURATION = re.compile(r"\s[\[(]\d\d?:[0-5]\d[\])]$")
# "#1 Dads - So Soldier" is a track.
_NO_TRACK = re.compile(r"$|#(?:[A-Z\d-]{3,}(?::|$)|[\s#]|$)|(?i:artist - (?:title|track|song)$)")
_DESCRIPTION = re.compile(r'(?i)#EXTINF:(?:[^,"]|"[^"]*")*,(.*)')
_PLS_LINE = re.compile(r"(?i)(file|title)(\d{1,9}) ?=(.*)")
_MARKUP = re.compile(r"</\w+>|<\w+ [^<>]*=|^\s*\"\w+\": ")
_MAX_LINE_LENGTH = 2000
_LINES_PER_ENTRY = 3
_LIMIT_CHECK_INTERVAL = 1000
_MIN_TRACK_SHARE = 0.6


def is_playlist_format(head_lines: Sequence[str]) -> bool:
    """Return whether `head_lines` have M3U or PLS directives."""
    directives = ("#EXTM3U", "#EXTINF")
    return _is_pls(head_lines) or any(
        line.strip().upper().startswith(directives) for line in head_lines
    )


def is_track_list(head_lines: Sequence[str]) -> bool:
    """Return whether most of `head_lines` are tracks, not counting a heading in the first."""
    if 3 * sum(bool(_MARKUP.search(line[:_MAX_LINE_LENGTH])) for line in head_lines) > len(
        head_lines
    ):
        return False
    is_track = [
        bool(entry.location or split_at_first_dash(entry.description))
        for entry in _parse_line_entries(head_lines)
    ]
    return any(is_track) and sum(is_track) >= _MIN_TRACK_SHARE * (len(is_track) - (not is_track[0]))


def is_sentence(head_lines: Sequence[str]) -> bool:
    """Return whether `head_lines` are one line of prose that contains a dash."""
    lines = [line.strip() for line in head_lines if line.strip()]
    names = (
        split_at_first_dash(lines[0])
        if len(lines) == 1 and not AUDIO_SUFFIX.search(lines[0])
        else None
    )
    return bool(names and names[1].islower() and len(lines[0].split()) > 6)


def read_list(
    document: Document, head_lines: Sequence[str], lines: Iterable[str], parsed: ParsedFile
) -> None:
    """Add `lines` to `parsed` as one playlist; `head_lines` determine its format and title."""
    titles = (line.partition(":")[2] for line in head_lines if line.startswith("#PLAYLIST:"))
    lines = _enforce_row_limit(document, lines)
    entries = _parse_pls_entries(lines) if _is_pls(head_lines) else _parse_line_entries(lines)
    read_entries(document, entries, parsed, next(titles, "").strip(), "line")


def _enforce_row_limit(document: Document, lines: Iterable[str]) -> Iterator[str]:
    """Yield `lines`, counting comments and blank lines towards the row limit of `document` too."""
    for line_number, line in enumerate(lines):
        if line_number % _LIMIT_CHECK_INTERVAL == 0:
            document.check_rows(line_number // _LINES_PER_ENTRY)
        yield line


def _is_pls(head_lines: Sequence[str]) -> bool:
    return any(line.strip().lower() == "[playlist]" for line in head_lines) and any(
        _PLS_LINE.match(line.strip()) for line in head_lines
    )


def _parse_pls_entries(lines: Iterable[str]) -> Iterator[Entry]:
    entries: dict[int, Entry] = {}
    for line_number, line in enumerate(lines, 1):
        if match := _PLS_LINE.match(line.strip()[:_MAX_LINE_LENGTH]):
            entry = entries.setdefault(int(match[2]), Entry(line_number))
            if match[1].lower() == "file":
                entry.location = match[3].strip()
            else:
                entry.description = match[3].strip()
    return (entries[index] for index in sorted(entries))


def _parse_line_entries(lines: Iterable[str]) -> Iterator[Entry]:
    pending_entry = Entry()
    for line_number, line in enumerate(map(str.strip, lines), 1):
        if match := _DESCRIPTION.match(line[:_MAX_LINE_LENGTH]):
            pending_entry.description = match[1].strip()
        elif line.startswith("#EXTART:"):
            pending_entry.artist = line.partition(":")[2].strip()
        elif not _NO_TRACK.match(line):
            for location, text in _parse_line(line):
                yield Entry(
                    line_number, location, pending_entry.description or text, pending_entry.artist
                )
            pending_entry = Entry()


def _parse_line(line: str) -> list[tuple[str, str]]:
    """Return the location and description of each track in `line`; either may be empty."""
    words = line.replace(",", " ").replace(";", " ").split()
    if words and all(map(is_spotify_reference, words)):
        return [(word, "") for word in words]
    if len(line) > _MAX_LINE_LENGTH:
        return [("", "")]
    if match := re.fullmatch(r'"((?:[^"]|"")+)"', line):  # A CSV file of one column.
        line = match[1].replace('""', '"')
    if AUDIO_SUFFIX.search(line):
        return [(line, "")]
    link = next((word for word in words if "spotify" in word and is_spotify_reference(word)), "")
    text = line.replace(link, "").strip(" -,;" if link else " ")
    for pattern in (_LOG_TIME, _BULLET, _DURATION):
        if (stripped := pattern.sub("", text)) != text and split_at_first_dash(stripped):
            text = stripped  # "11:11 - You" has no bullet.
    return [(link, text)]
