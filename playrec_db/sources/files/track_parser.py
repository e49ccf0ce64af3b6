"""Parses the cells of a row into a track."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote_plus

from playrec_db.sources.files import values
from playrec_db.sources.files.cell_types import EXCLUDED_VALUES
from playrec_db.sources.files.columns import (
    DESCRIPTION_FIELD,
    TRACK_FIELDS,
    UNIT_FIELDS,
    is_chosic_header,
)
from playrec_db.sources.files.inference import TOPIC_SUFFIX
from playrec_db.sources.files.layout import Layout
from playrec_db.sources.files.names import DescriptionFormat, split_artists
from playrec_db.sources.files.parsed_file import (
    SPOKEN_WORD_REASON,
    UNIDENTIFIED_REASON,
    ParsedFile,
    Track,
)

_NOT_A_TRACK_REASON = "is an album or an artist, not a track"
# Placeholders of R and Spotify, as (artist, title). `NA` in one of the two is a real name.
_PLACEHOLDER_NAMES = {("NA", "NA"), ("Unknown Artist", "Unknown Track")}
_VIDEO_REASON = "is a video that names no artist"
_EXCLUSION_ROLES = ("media_type", "preference")
_ROLES = ("type", "episode", "channel", DESCRIPTION_FIELD, *_EXCLUSION_ROLES)
_MAX_AFFIX_WORDS = 3
_MIN_AFFIXED_TITLES = 3
_MIN_AFFIXED_SHARE = 0.8
_MIN_PERCENTAGE_COLUMNS = 2
_OVER_TEN = re.compile(r"(1[1-9]|[2-9]\d|100)([.,]\d*)?%?")
_OVER_ONE = re.compile(r"([2-9]|\d\d|100)([.,]\d*)?")
_FRACTION = re.compile(r"0?[.,]\d*+")
_SMALL_NUMBER = re.compile(r"[1-9]\d{0,2}([.,]\d\d?)?")
_SECONDS = re.compile(r"([3-9]\d|[1-9]\d\d)([.,]\d\d?)?")


class RowError(Exception):
    """Rejects an entire row. The message is the reason."""


class TrackParser:
    """Parses tracks from the rows of a table with `layout`."""

    def __init__(self, layout: Layout) -> None:
        columns = self._columns = layout.columns
        self._parsers = [
            (field, index, _select_parser(field, layout))
            for field, index in columns.items()
            if field in TRACK_FIELDS
        ]
        if "key" in columns and "mode" not in columns and _has_minor_keys(layout):
            self._parsers.append(("mode", columns["key"], values.parse_key_mode))
        self._additional_artist_indexes = [i for name, i in columns.items() if name[-1].isdigit()]
        self._has_artist_list = bool(re.search("artists|names$", layout.get_column_name("artist")))
        self._has_artist_id_list = layout.get_column_name("artist_uri").endswith("s")
        self._exclusion_indexes = [columns[role] for role in _EXCLUSION_ROLES if role in columns]
        self._description_format = (
            DescriptionFormat.detect(layout.get_music_cells(columns[DESCRIPTION_FIELD]))
            if DESCRIPTION_FIELD in columns
            else None
        )
        self._title_affixes = (
            _find_affixes(layout.get_cells(columns["title"])) if "channel" in columns else None
        )
        # Rows that agree in these columns give the same track.
        self.indexes = sorted(
            {index for _, index, _ in self._parsers}
            | {*self._additional_artist_indexes}
            | {columns[role] for role in _ROLES if role in columns}
        )

    def parse_row(self, cells: Sequence[str], location: str, parsed: ParsedFile) -> Track:
        """Return the track in `cells`, or raise RowError.

        Invalid values are omitted from the track, and recorded in `parsed` under `location`.
        """
        for index in self._exclusion_indexes:
            if reason := EXCLUDED_VALUES.get(cells[index].strip().lower()):
                raise RowError(reason)
        attributes: dict[str, Any] = {}
        errors = {}
        for field, index, parse in self._parsers:
            try:
                attributes[field] = parse(cells[index].strip())
            except ValueError as error:
                errors[field] = str(error)
        if subgenres := attributes.pop("subgenre", None):
            attributes["genres"] = tuple(sorted({*subgenres, *(attributes.get("genres") or ())}))
        track = Track(**attributes)
        if self._description_format:
            description = self._get_cell(cells, DESCRIPTION_FIELD)
            artist, title, album = map(
                values.parse_name, self._description_format.split(description)
            )
            track.artist, track.title, track.album = artist, title, track.album or album
        elif self._title_affixes:
            _set_video_names(track, self._get_cell(cells, "channel"), *self._title_affixes)
        if (track.artist, track.title) in _PLACEHOLDER_NAMES:
            track.title = track.artist = track.album = None
        if "uri" in errors and _set_local_file_names(track, self._get_cell(cells, "uri")):
            del errors["uri"]
        if "type" in self._columns and _is_album_or_artist(track, self._get_cell(cells, "type")):
            raise RowError(_NOT_A_TRACK_REASON)
        if track.artist:
            self._split_artists(track, cells)
        if not track.uri and not (track.title and track.artist):
            raise RowError(
                SPOKEN_WORD_REASON if self._get_cell(cells, "episode") else UNIDENTIFIED_REASON
            )
        for field, reason in errors.items():
            parsed.add_rejection(location, reason, cells[self._columns[field]], field)
        return track

    def _get_cell(self, cells: Sequence[str], field: str) -> str:
        return cells[self._columns[field]].strip() if field in self._columns else ""

    def _split_artists(self, track: Track, cells: Sequence[str]) -> None:
        uris = (
            values.parse_artist_uris(self._get_cell(cells, "artist_uri"))
            if track.artist_uri
            else ()
        )
        id_count = len(uris) if self._has_artist_id_list or len(uris) > 1 else 0
        if self._additional_artist_indexes:
            additional_artists = (
                values.parse_name(cells[index]) for index in self._additional_artist_indexes
            )
            artists, is_ambiguous = tuple(filter(None, [track.artist, *additional_artists])), False
        else:
            artists, is_ambiguous = split_artists(track.artist, self._has_artist_list, id_count)
        track.credit = track.artist if is_ambiguous else None
        track.artist, track.artists = artists[0] if artists else None, artists
        if len(uris) != len(artists):  # Only the lead artist's URI is certain.
            uris = (track.artist_uri, *[None] * len(artists))[: len(artists)]
        track.artist_uris = uris


def _find_affixes(titles: Sequence[str]) -> tuple[str, str]:
    """Return the words before and after nearly all `titles`, such as an activity log's verb."""
    distinct = [title.split(" ") for title in set(titles)]
    min_count = max(_MIN_AFFIXED_TITLES, _MIN_AFFIXED_SHARE * len(distinct))
    prefix, suffix = "Watched ", ""
    for length in range(1, _MAX_AFFIX_WORDS + 1):
        prefixes = Counter(" ".join(words[:length]) + " " for words in distinct)
        suffixes = Counter(" " + " ".join(words[-length:]) for words in distinct)
        prefix = next((text for text, count in prefixes.items() if count >= min_count), prefix)
        suffix = next((text for text, count in suffixes.items() if count >= min_count), suffix)
    return prefix, suffix


def _set_video_names(track: Track, channel: str, prefix: str, suffix: str) -> None:
    """Set the artist of `track` from its `channel`, and strip its title's `prefix` and `suffix`."""
    channel = (values.parse_list(channel) or (channel,))[0]
    # "Release" is the channel of songs that YouTube has assigned to no artist.
    if not channel.endswith(TOPIC_SUFFIX) or channel == f"Release{TOPIC_SUFFIX}":
        raise RowError(_VIDEO_REASON)
    track.artist = values.parse_name(channel.removesuffix(TOPIC_SUFFIX))
    track.title = values.parse_name((track.title or "").removeprefix(prefix).removesuffix(suffix))


def _has_percentages(layout: Layout) -> bool:
    """Return whether several features of `layout` run from 0 to 100; one alone may be a rating."""
    columns = [
        layout.get_cells(layout.columns[name]) for name in UNIT_FIELDS if name in layout.columns
    ]
    return (
        sum(
            2 * sum(bool(_OVER_TEN.fullmatch(cell)) for cell in cells) > len(cells)
            for cells in columns
        )
        >= _MIN_PERCENTAGE_COLUMNS
    )


def _set_local_file_names(track: Track, uri: str) -> bool:
    """Fill the names of `track` if `uri` is spotify:local:..., and return whether it is.

    Raises RowError if `uri` is that of spoken content, an album or an artist.
    """
    match [unquote_plus(part) or None for part in uri.split(":")]:
        case ["spotify", "local", artist, _, title, *_]:
            track.artist, track.title = track.artist or artist, track.title or title
            return True
    if re.search(r"spotify(:|\.com/)(episode|show|audiobook|chapter)", uri):
        raise RowError(SPOKEN_WORD_REASON)
    if values.get_uri_type(uri) in ("album", "artist"):
        raise RowError(_NOT_A_TRACK_REASON)
    return False


def _is_album_or_artist(track: Track, row_type: str) -> bool:
    """Return whether `row_type` marks `track` as an album or an artist, as TuneMyMusic does.

    In other tables, the `type` of a track is that of its album.
    """
    if row_type.lower() == "album":
        return not track.isrc and track.album in (None, track.title)
    return row_type.lower() == "artist"


def _has_minor_keys(layout: Layout) -> bool:
    """Return whether `layout` has keys such as `F# minor`, `Am` or `8A`; others are then major."""
    return any(values.parse_key_mode(cell) == 0 for cell in layout.get_cells(layout.columns["key"]))


def _select_parser(field: str, layout: Layout) -> Callable[[str], Any]:
    """Return the parser for `field`, adjusted to the scale of its column in `layout`."""
    index = layout.columns[field]
    if field in UNIT_FIELDS:
        cells = layout.get_cells(index)
        large_count, fraction_count = (
            sum(bool(pattern.fullmatch(cell)) for cell in cells)
            for pattern in (_OVER_ONE, _FRACTION)
        )
        if (is_chosic_header(layout.header) or "%" in layout.header[index]) and not fraction_count:
            return values.parse_percentage
        if not fraction_count and _has_percentages(layout):
            return values.parse_percentage
        if large_count > max(fraction_count, 2):
            return values.build_rejecting_parser("its column is not on a scale of 0 to 1")
    if field == "duration_ms":
        name = layout.get_column_name(field)
        is_named_milliseconds = name.endswith(("ms", "milliseconds"))
        is_named_seconds = (
            name.endswith(("sec", "seconds", "durations")) and not is_named_milliseconds
        )
        if is_named_seconds or (
            not is_named_milliseconds and layout.is_majority_valid(index, _SECONDS.fullmatch)
        ):
            return values.parse_seconds
        if layout.is_majority_valid(index, _SMALL_NUMBER.fullmatch):
            return values.build_rejecting_parser("its column is not in milliseconds")
    return TRACK_FIELDS[field].parse
