"""The fields that a column can hold, with their header aliases and cell parsers."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from playrec_db.errors import PlayrecError
from playrec_db.sources.files import times, values


class Field(NamedTuple):
    """A field's cell parser, and the space-separated header names that denote it."""

    parse: Callable[[str], Any]
    # Normalized, in order of priority. The field's name takes precedence over all of them.
    aliases: str = ""
    # Aliases with other common meanings. They apply only if most of the values parse.
    ambiguous_aliases: str = ""


_parse_unit_interval = values.build_float_parser(0, 1)
_parse_percent = values.build_int_parser(0, 100)

# A column is assigned to the first field that matches it, so `name` is the playlist's only if the
# track's title has another column.
TRACK_FIELDS = {
    "uri": Field(
        values.parse_track_uri,
        "trackuri spotifyuri spotifytrackuri spotifyid spotifytrackid trackid id songid songuri "
        "trackurl spotifyurl url spotifylink tracklink link track",
    ),
    "title": Field(
        values.parse_name,
        "trackname tracktitle songname songtitle recordingname mastermetadatatrackname "
        "contentname song track name "
        "titel titre título titolo canción nom nombre nome naam namn название 曲名 名前 歌名 "
        "歌曲 名称 제목",
    ),
    "artist": Field(
        values.parse_name,
        "artistname artistnames artists trackartist trackartists artistsname artistsnames "
        "trackartistname artistname1 artist1 artistcreditname mastermetadataalbumartistname "
        "primaryartist mainartist songartist grandparenttitle "
        "performer band singer interpret künstler künstlerin artiste artista artiest исполнитель "
        "артист アーティスト 歌手 艺人 아티스트",
    ),
    "artist_uri": Field(
        values.build_uri_parser("artist"), "artisturis artistids idartists artistid"
    ),
    "album": Field(
        values.parse_name,
        "albumname albumtitle trackalbumname trackalbum releasename mastermetadataalbumalbumname "
        "parenttitle",
    ),
    "album_uri": Field(values.build_uri_parser("album"), "albumid trackalbumid"),
    "duration_ms": Field(
        values.parse_duration,
        "trackdurationms trackduration duration durationseconds durationsec durations totaltime "
        "mediadurationinmilliseconds lengthduration",
        ambiguous_aliases="length time",
    ),
    "explicit": Field(values.parse_boolean, "isexplicit trackexplicit"),
    "year": Field(
        values.parse_year,
        "releaseyear releasedyear releasedate albumreleasedate trackalbumreleasedate albumdate "
        "released",
    ),
    "genres": Field(
        values.parse_genres, "genre trackgenre trackgenres playlistgenre albumgenres topgenre"
    ),
    "subgenre": Field(values.parse_genres, "playlistsubgenre subgenres parentgenres"),
    "isrc": Field(values.parse_isrc, "trackisrc"),
    # Last.fm's `track_mbid` is omitted: it is often not a recording id.
    "mbid": Field(values.parse_mbid, "recordingmbid musicbrainzrecordingid musicbrainztrackid"),
    "popularity": Field(_parse_percent, "trackpopularity"),
    "artist_popularity": Field(_parse_percent),
    "artist_genres": Field(values.parse_genres, "artistgenre"),
    "acousticness": Field(_parse_unit_interval),
    "danceability": Field(_parse_unit_interval),
    "energy": Field(_parse_unit_interval),
    "instrumentalness": Field(_parse_unit_interval),
    "key": Field(values.parse_key, "tonality"),
    "liveness": Field(_parse_unit_interval),
    "loudness": Field(
        values.build_float_parser(-80, 10), "loudnessdb louddb", ambiguous_aliases="loud"
    ),
    "mode": Field(values.parse_mode),
    "speechiness": Field(_parse_unit_interval),
    "tempo": Field(
        values.build_float_parser(0, 300, sentinel=0),
        "bpm tempobpm averagebpm beatsperminute beatsperminutebpm",
    ),
    "time_signature": Field(values.parse_time_signature),
    "valence": Field(_parse_unit_interval),
}
PLAYLIST_FIELDS = {
    "playlist_id": Field(values.parse_playlist_id, "pid playlistpid playlisturi playlisturl"),
    "playlist": Field(values.parse_name, "playlistname playlisttitle name"),
    "owner": Field(
        values.parse_name, "userid user username listener listenerid playlistowner ownerid"
    ),
    "description": Field(values.parse_name, "playlistdescription"),
    "followers": Field(values.parse_count, "numfollowers playlistfollowers"),
    "position": Field(values.parse_count, "pos trackposition playlistposition trackpos"),
    "modified_at": Field(times.parse_datetime),
    "added_at": Field(times.parse_datetime, "dateadded addeddate"),
}
PLAY_FIELDS = {
    "played_at": Field(
        times.parse_play_time,
        "listenedat uts utctime endedat startedat scrobbledat scrobbletime dateplayed "
        "eventendtimestamp",
        ambiguous_aliases="ts endtime starttime playtime timeplayed timestamp datetime "
        "unixtime unixtimestamp time date when",
    ),
    "ms_played": Field(values.parse_count, "playedms playdurationmilliseconds"),
    "skipped": Field(values.parse_skip_flag),
}
FIELDS = TRACK_FIELDS | PLAYLIST_FIELDS | PLAY_FIELDS
# A single `Artist - Title` column, detected from its values or set by `--map`. It has no aliases.
DESCRIPTION_FIELD = "artist_title"
# Matches the normalized name of a sheet, file or array of disliked tracks.
DISLIKED_LIST = re.compile(r"dislik|(banned|blocked|hated|hidden)(track|song)")
UNIT_FIELDS = [name for name, field in FIELDS.items() if field.parse is _parse_unit_interval]

# Abbreviated feature names. Each is ambiguous alone, so they apply only together.
_ABBREVIATIONS = {
    abbreviation: name
    for name, abbreviations in {
        "acousticness": "acoustic acous",
        "danceability": "dance dnce",
        "duration": "dur",
        "energy": "nrgy",
        "instrumentalness": "instrumental instr",
        "liveness": "live",
        "loudness": "db",
        "popularity": "pop",
        "speechiness": "speech spch",
        "valence": "happy happiness positiveness val",
    }.items()
    for abbreviation in abbreviations.split()
}
_MIN_ABBREVIATIONS = 3
# Fewer matches with a language's header names may be coincidence.
_MIN_TRANSLATED_NAMES = 2


@lru_cache(maxsize=4096)
def normalize_name(text: str) -> str:
    """Return `text` case-folded, without accents, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).casefold())


def normalize_header(header: Sequence[str]) -> list[str]:
    """Return the normalized names in `header`, with abbreviations and translations resolved."""
    # lastfmstats.com calls its last column `Date#` and the user's name.
    names = [
        "playedat" if cell.lower().startswith("date#") else normalize_name(cell) for cell in header
    ]
    present = set(names)
    feature_count = len(present & {*_ABBREVIATIONS, *UNIT_FIELDS})
    if is_chosic_header(header) or (
        feature_count >= _MIN_ABBREVIATIONS and present & _ABBREVIATIONS.keys()
    ):
        expansions = {short: name for short, name in _ABBREVIATIONS.items() if name not in present}
        return [expansions.get(name, name) for name in names]
    language = max(
        _load_exportify_translations(), key=lambda translations: len(translations.keys() & present)
    )
    if len(language.keys() & present) < _MIN_TRANSLATED_NAMES:
        return names
    return [language.get(name, name) for name in names]


def is_chosic_header(header: Sequence[str]) -> bool:
    """Return whether `header` is that of a Chosic export."""
    return {"dance", "happy"} <= set(map(normalize_name, header))


@cache
def _load_exportify_translations() -> list[dict[str, str]]:
    """Return the English name of each header name, for each of Exportify's languages."""
    lines = tomllib.loads(files(__package__).joinpath("exportify.toml").read_text("utf-8"))
    names = {
        language: list(map(normalize_name, line.split("|"))) for language, line in lines.items()
    }
    return [dict(zip(translated, names["en"], strict=True)) for translated in names.values()]


@cache
def get_alias_ranks(field: str) -> dict[str, int]:
    """Return the priority of each normalized header name of `field`; 0 is the highest."""
    names = map(
        normalize_name,
        (field, *FIELDS[field].aliases.split(), *FIELDS[field].ambiguous_aliases.split()),
    )
    return {name: rank for rank, name in enumerate(names)}


def check_mapping(mapping: Mapping[str, str]) -> None:
    """Raise PlayrecError if a key of `mapping` is not a field."""
    fields = [*FIELDS, DESCRIPTION_FIELD]
    if unknown := sorted(mapping.keys() - fields):
        raise PlayrecError(f"There is no field {unknown[0]!r} to map: use {', '.join(fields)}.")


def parse_column_number(column: str) -> int | None:
    """Return the index that `column` gives as a number counted from 1, or None for a name."""
    return int(column) - 1 if re.fullmatch(r" *[1-9][0-9]{0,3} *", column) else None
