"""Writes the synthetic files. A scale of 1 is the real size."""

import csv
import hashlib
import io
import tarfile
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.open_data.music import (
    ERA_YEARS,
    GENRES,
    SONGS_PER_ARTIST,
    Music,
    get_features,
    get_spotify_id,
    get_year,
)

_NOWPLAYING_ROWS = 12_900_000
_TIDYTUESDAY_ROWS = 33_000
# A daily dump has that day's listens, one spam account's, and imported histories.
_DAILY_ROWS, _FLOOD_ROWS, _IMPORTED_ROWS = 1_300_000, 300_000, 3_400_000
_ROWS_PER_MEMBER = 2_200_000
FLOODING_USER, FIRST_IMPORTING_USER = 7_000_001, 8_000_001
_DAY_SECONDS = 86_400
_THEMES = ("road trip", "party", "chill", "workout", "summer", "study", "sad songs", "christmas")
_DEFAULT_TITLES = ("Starred", "Liked from Radio", "Favoritas de la radio", "My Shazam Tracks")
_PLAYLISTS_PER_OWNER = 15
# Of each owner's playlists, those from this index on are albums: 7 of 15.
_FIRST_ALBUM_INDEX = 8
_ALBUM_LENGTH = 13
_MAX_PLAYLIST_LENGTH = 47_363
_README = """\
A generated stand-in for the Spotify Playlists Dataset.

The first line of the table names its columns:
"user_id", "artistname", "trackname", "playlistname"

Commas part the fields, double quotes enclose them, and a backslash escapes.
"""


def generate_files(directory: Path, scale: float, days: int) -> None:
    """Write every file to `directory` at `scale`, with `days` daily dumps that end today."""
    directory.mkdir(parents=True, exist_ok=True)
    music = Music(scale)
    write_tidytuesday(
        music, directory / "spotify_songs.csv", max(600, int(_TIDYTUESDAY_ROWS * scale))
    )
    today = datetime.now(UTC).date()
    for days_ago in reversed(range(days)):
        write_day(music, directory, today - timedelta(days_ago), scale)
    write_nowplaying(music, directory / "spotify_playlists.zip", int(_NOWPLAYING_ROWS * scale))


def write_day(music: Music, directory: Path, dump_date: date, scale: float) -> None:
    """Write the dump of the day before `dump_date` to `directory`, and the stub that follows it."""
    end = int(datetime.combine(dump_date, time(), UTC).timestamp())
    parts = [
        _sample_daily_listens(music, int(_DAILY_ROWS * scale), end - _DAY_SECONDS),
        _sample_bulk_listens(
            music,
            max(1500, int(_FLOOD_ROWS * scale)),
            FLOODING_USER,
            1,
            end - _DAY_SECONDS,
            _DAY_SECONDS,
        ),
        _sample_bulk_listens(
            music, int(_IMPORTED_ROWS * scale), FIRST_IMPORTING_USER, 40, 1_110_000_000, 6.6e8
        ),
    ]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    columns["created"] = np.maximum(columns["listened_at"] + 200, end - _DAY_SECONDS + 1).clip(
        max=end
    )
    listens = music.run_query("listens", **columns).order("created").to_arrow_table()
    write_dump(directory, dump_date.toordinal() * 2, dump_date, listens)
    write_dump(directory, dump_date.toordinal() * 2 + 1, dump_date, listens[-3:])


def write_dump(directory: Path, dump_id: int, dump_date: date, listens: pa.Table) -> Path:
    """Write `listens` to `directory` as the incremental dump `dump_id`, and return its path."""
    stem = f"{dump_id}-{dump_date:%Y%m%d}-000002-incremental"
    name = f"listenbrainz-spark-dump-{stem}"
    path = directory / "incremental" / f"listenbrainz-dump-{stem}" / f"{name}.tar"
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w") as archive:

        def add_member(member: str, content: bytes) -> None:
            entry = tarfile.TarInfo(f"{name}/{member}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))

        add_member("SCHEMA_SEQUENCE", b"1")
        add_member("START_TIMESTAMP", f"{dump_date - timedelta(1)} 00:00:02".encode())
        add_member("END_TIMESTAMP", f"{dump_date} 00:00:02".encode())
        add_member("COPYING", b"Generated listens.")
        for number, start in enumerate(range(0, len(listens), _ROWS_PER_MEMBER)):
            member = io.BytesIO()
            batch = listens[start : start + _ROWS_PER_MEMBER]
            pq.write_table(batch, member, flavor="spark", compression="zstd")
            add_member(f"{number}.parquet", member.getvalue())
    with path.open("rb") as file:
        Path(f"{path}.sha256").write_text(hashlib.file_digest(file, "sha256").hexdigest())
    return path


def _sample_daily_listens(music: Music, row_count: int, start: int) -> dict[str, np.ndarray]:
    """Sample a day of `row_count` listens from `start`, with pauses, skips and duplicates."""
    lengths = music.sample_lengths(row_count, median=28, spread=1.25, max_length=700)
    users = np.repeat(np.arange(len(lengths)), lengths)
    tastes = (len(GENRES) * (users * 0.618 % 1) ** 2).astype(np.int64)
    songs = music.sample_songs(tastes, eras=len(ERA_YEARS))
    gaps = music.random.choice([215, 20, 4000, 1], row_count, p=[0.87, 0.05, 0.06, 0.02])
    songs = np.where(gaps == 1, np.roll(songs, 1), songs)
    offsets = (np.cumsum(gaps) + users * 7919) % _DAY_SECONDS
    return {"user_id": users + 1, "song": songs, "listened_at": start + offsets}


def _sample_bulk_listens(
    music: Music, row_count: int, first_user: int, users: int, start: int, seconds: float
) -> dict[str, np.ndarray]:
    """Sample `row_count` listens, with repeats, that `users` accounts submit in bulk."""
    library = music.sample_songs(music.sample_genres(row_count // 8 + 1), eras=2)
    return {
        "user_id": first_user + np.arange(row_count) * users // row_count,
        "song": music.random.choice(library, row_count),
        "listened_at": start + music.random.integers(int(seconds), size=row_count),
    }


def write_nowplaying(music: Music, path: Path, row_count: int) -> None:
    """Write about `row_count` entries to `path`, with albums, default titles and a huge list."""
    lengths = music.sample_lengths(row_count, median=30, spread=1.5, max_length=20_000)
    lengths = np.resize(lengths, 2 * len(lengths))
    is_album = np.arange(len(lengths)) % _PLAYLISTS_PER_OWNER >= _FIRST_ALBUM_INDEX
    lengths[is_album] = _ALBUM_LENGTH
    lengths[0] = min(_MAX_PLAYLIST_LENGTH, row_count // 10)
    lengths = lengths[lengths.cumsum() <= row_count]
    genres = music.sample_genres(len(lengths))
    titles = [_build_title(number, genre) for number, genre in enumerate(genres.tolist())]
    playlists = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    songs = music.sample_songs(genres[playlists], eras=len(ERA_YEARS) - 1)
    # An album continues from its playlist's first song, through that artist's next ones.
    indexes, starts = np.arange(len(songs)), (lengths.cumsum() - lengths)[playlists]
    artists, first_tracks = np.divmod(songs[starts], SONGS_PER_ARTIST)
    album_songs = artists * SONGS_PER_ARTIST + (first_tracks + indexes - starts) % SONGS_PER_ARTIST
    lines = music.run_query(
        "nowplaying",
        entry_index=indexes,
        owner=playlists // _PLAYLISTS_PER_OWNER,
        is_album=is_album[playlists],
        playlist=pa.DictionaryArray.from_arrays(playlists, titles).cast(pa.string()),
        song=np.where(is_album[playlists], album_songs, songs),
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("README.txt", _README)
        with archive.open("spotify_dataset.csv", "w", force_zip64=True) as table:
            table.write(b'"user_id", "artistname", "trackname", "playlistname"\n')
            for batch in lines.to_arrow_reader(100_000):
                table.write("\n".join([*batch["line"].to_pylist(), ""]).encode())


def _build_title(number: int, genre: int) -> str:
    """Return the title of playlist `number`. No owner has one twice, and each has a default one."""
    owner, index = divmod(number, _PLAYLISTS_PER_OWNER)
    if index == 0:
        return _DEFAULT_TITLES[owner % len(_DEFAULT_TITLES)]
    if index >= _FIRST_ALBUM_INDEX:
        return f"Volume {index}"
    if index < 4:
        return f"{_THEMES[genre % len(_THEMES)]}{'!' * (index - 1)}"
    return f"{GENRES[genre]} {index}" if index < 6 else f"list {number:x}"


def write_tidytuesday(music: Music, path: Path, row_count: int) -> None:
    """Write `row_count` playlist entries with audio features to `path`."""
    playlists = np.arange(row_count) // 70
    songs = music.run_query(
        "tidytuesday",
        entry_index=np.arange(row_count),
        playlist=playlists,
        playlist_name=np.array([f"{GENRES[number % 6]} hits {number}" for number in playlists]),
        playlist_genre=np.array(GENRES)[playlists % 6],
        song=music.sample_songs(playlists % 6, eras=len(ERA_YEARS) - 1),
    )
    table = [
        {"track_id": get_spotify_id(song := row.pop("song"))}
        | row
        | {"track_album_release_date": get_year(song)}
        | get_features(song)
        for row in songs.to_arrow_table().to_pylist()
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, table[0])
        writer.writeheader()
        writer.writerows(table)
