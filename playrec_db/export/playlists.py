"""Formats a list of tracks as CSV, M3U or links."""

import csv
import io
from collections.abc import Iterable, Sequence

from playrec_db.types import Track

COLUMNS = ("rank", "uri", "title", "artist", "score", "reason")


def build_rows(tracks: Iterable[Track]) -> list[tuple[int, str | None, str, str, float, str]]:
    """Return a row of `COLUMNS` for each of `tracks`, ranked from 1."""
    return [
        (rank, track.uri, track.title, track.artist, track.score, track.reason)
        for rank, track in enumerate(tracks, 1)
    ]


def format_csv(tracks: Iterable[Track]) -> str:
    """Return `tracks` as CSV with a header."""
    return format_csv_rows([COLUMNS, *build_rows(tracks)])


def format_m3u(tracks: Iterable[Track]) -> str:
    """Return `tracks` as an extended M3U playlist."""
    entries = (
        f"#EXTINF:-1,{' '.join(f'{track.artist} - {track.title}'.split())}\n{track.url}\n"
        for track in tracks
    )
    return "#EXTM3U\n" + "".join(entries)


def format_links(tracks: Iterable[Track]) -> str:
    """Return the URLs of `tracks`, one per line."""
    return "".join(f"{track.url}\n" for track in tracks)


def format_csv_rows(rows: Iterable[Sequence[object]]) -> str:
    """Return `rows` as CSV, with formulas escaped."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(escape_formula, row) for row in rows)
    return text.getvalue()


def escape_formula(cell: object) -> object:
    """Prefix `cell` with an apostrophe if a spreadsheet would evaluate it, as with `=1+1`."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
