"""Listening histories become sessions."""

import io
import json
from dataclasses import replace
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.parquet
from openpyxl import Workbook

from playrec_db.loading.plays import add_plays, retire_sources
from playrec_db.loading.removal import remove_sources
from playrec_db.methods.best.holdout import sample_holdout
from playrec_db.storage.derivation.sessions import SESSION_LIMITS
from playrec_db.storage.writer import NothingToWrite, write_catalog
from playrec_db.training.pipeline import initialize_index
from playrec_db.training.settings import TrainSettings
from tests.loading.builders import build_titles, format_export

START_TIME = datetime(2026, 3, 1, 6)


def build_plays(day, numbers, listener="someone_1987"):
    """Return a play of each song in `numbers`, three minutes apart, on `day`."""
    return [
        (listener, START_TIME + timedelta(days=day, minutes=3 * index), number)
        for index, number in enumerate(numbers)
    ]


def format_scrobbles(plays):
    rows = (
        f"{listener},{played_at},Artist {number % 7},Song {number}\n"
        for listener, played_at, number in plays
    )
    return "user,played_at,artist,title\n" + "".join(rows)


def format_spotify_history(plays):
    return json.dumps(
        [
            {
                "endTime": f"{played_at + timedelta(minutes=3):%Y-%m-%d %H:%M}",
                "artistName": f"Artist {number % 7}",
                "trackName": f"Song {number}",
                "msPlayed": 170_000,
            }
            for _, played_at, number in plays
        ]
    )


def fetch_sessions(library):
    return [songs for _, _, songs in library.fetch_playlists()]


def test_sessions_split_by_listener_and_store_no_name(library):
    plays = build_plays(0, [1, 2, 2, 3]) + build_plays(1, [7, 8, 9]) + build_plays(2, [20])
    plays += build_plays(0.001, [4, 5, 6], "another_1990")
    summary = library.load({"plays.csv": format_scrobbles(reversed(plays))})
    assert fetch_sessions(library) == [
        build_titles(1, 2, 3),
        build_titles(4, 5, 6),
        build_titles(7, 8, 9),
    ]
    assert (
        "Made 3 sessions of 11 plays, leaving out 2 repeated or on their own."
        in summary.format_lines()
    )
    assert library.fetch_rows("select distinct kind, owner, hour(modified_at) from playlists") == [
        ("session", None, 0)
    ]
    assert library.fetch_column("select count(*) from tracks") == [9]
    for table in library.fetch_column(
        "select schema_name || '.' || table_name from duckdb_tables()"
    ):
        assert "_19" not in str(library.fetch_rows(f"from {table}")), table


def test_repeats_per_listener_are_capped(library):
    daily = [play for day in range(20) for play in build_plays(day, [1, 2, 3])]
    library.load({"plays.csv": format_scrobbles(daily + build_plays(0.5, [1, 2, 3], "another"))})
    assert fetch_sessions(library) == [build_titles(1, 2, 3)] * (SESSION_LIMITS.max_repeats + 1)


def test_artist_runs_are_capped_and_long_sessions_split(library, monkeypatch):
    limits = replace(SESSION_LIMITS, max_songs_per_artist=2, max_songs=5)
    monkeypatch.setattr("playrec_db.storage.derivation.sessions.SESSION_LIMITS", limits)
    library.load(
        {
            "plays.csv": format_scrobbles(
                build_plays(0, [0, 7, 14, 21, 1]) + build_plays(1, range(30, 36))
            )
        }
    )
    assert fetch_sessions(library) == [
        build_titles(0, 7, 1),
        build_titles(30, 31, 32),
        build_titles(33, 34, 35),
    ]


def test_overlapping_histories_deduplicate_plays_across_formats(library):
    days = [build_plays(day, range(10 * day, 10 * day + 4)) for day in range(3)]
    expected = [build_titles(*range(10 * day, 10 * day + 4)) for day in range(3)]
    earlier, later = format_spotify_history(days[0] + days[1]), format_scrobbles(days[1] + days[2])
    library.load({"earlier.json": earlier})
    assert library.load({"later.csv": later}).listening.loaded_before == 4
    assert not library.load({"earlier.json": earlier, "later.csv": later}).changed
    assert fetch_sessions(library) == expected
    remove_sources(library.db, ["*"])
    library.load({"earlier.json": earlier, "later.csv": later})
    assert fetch_sessions(library) == expected


def test_removing_older_history_keeps_sessions_of_newer(library):
    days = [build_plays(day, range(10 * day, 10 * day + 4)) for day in range(2)]
    library.load({"older.json": format_spotify_history(days[0])})
    library.load({"newer.json": format_spotify_history(days[0] + days[1])})
    remove_sources(library.db, ["older.json"])
    assert sorted(fetch_sessions(library)) == [
        build_titles(0, 1, 2, 3),
        build_titles(10, 11, 12, 13),
    ]


def test_simultaneous_plays_of_two_listeners_both_count(library):
    library.load({"a.json": format_spotify_history(build_plays(0, [1, 2, 3, 4]))})
    library.load({"b.json": format_spotify_history(build_plays(0, [11, 2, 13, 14]))})
    assert fetch_sessions(library) == [build_titles(1, 2, 3, 4), build_titles(11, 2, 13, 14)]


def test_second_export_at_same_path_is_another_listener(library):
    for numbers in ([1, 2, 3], [11, 12, 13]):
        library.load(
            {"data/StreamingHistory0.json": format_spotify_history(build_plays(0, numbers))}
        )
    assert fetch_sessions(library) == [build_titles(1, 2, 3), build_titles(11, 12, 13)]


def test_workbook_with_plays_keeps_playlist_tracks(library):
    workbook, content = Workbook(), io.BytesIO()
    workbook.active.title = "mix"
    for row in [("artist", "title"), ("Artist 1", "Song 8"), ("Artist 2", "Song 9")]:
        workbook.active.append(row)
    history = workbook.create_sheet("history")
    for line in format_scrobbles(build_plays(0, [1, 2, 3])).splitlines():
        history.append(line.split(",")[1:])
    workbook.save(content)
    library.load({"data.xlsx": content.getvalue()})
    assert fetch_sessions(library) == [build_titles(8, 9), build_titles(1, 2, 3)]


def test_reread_history_is_not_deduplicated_against_itself(library):
    plays = build_plays(0, [1, 2, 3], "one") + build_plays(0.001, [4, 5, 6], "two")
    files = {"plays.csv": format_scrobbles(plays).replace("user", "whom", 1)}
    library.load(files)
    library.load(files, mapping={"owner": "whom"})
    assert fetch_sessions(library) == [build_titles(1, 2, 3), build_titles(4, 5, 6)]


def test_export_parts_share_a_listener_per_directory(library):
    plays = build_plays(0, range(4))
    files = {
        "ana/StreamingHistory_music_0.json": plays[:2],
        "ana/StreamingHistory_music_1.json": plays[2:],
        "bo/StreamingHistory_music_0.json": build_plays(0.001, [11, 12, 13]),
    }
    library.load({name: format_spotify_history(part) for name, part in files.items()})
    assert fetch_sessions(library) == [build_titles(0, 1, 2, 3), build_titles(11, 12, 13)]


def test_ranker_holdout_excludes_sessions(library):
    library.load(
        {
            "plays.csv": format_scrobbles(build_plays(0, range(9))),
            "mix.csv": format_export(range(5, 14)),
        }
    )
    with write_catalog(library.db) as connection:
        initialize_index(connection, TrainSettings())
        assert [query.title for query in sample_holdout(connection, 10)] == ["mix"]
        raise NothingToWrite


def test_plays_table_is_added_once_and_can_be_retired(library):
    library.load({"mix.csv": format_export([1])})
    rows = [
        {
            "listener": 7,
            "played_at": played_at,
            "artists": [f"Artist {number}", "Guest"],
            "title": f"Song {number}",
            "mbid": f"00000000-0000-4000-8000-{number:012d}",
        }
        for _, played_at, number in build_plays(0, [1, 2, 3])
    ]
    day = library.directory / "day.parquet"
    pyarrow.parquet.write_table(pa.Table.from_pylist(rows), day)
    with write_catalog(library.db) as connection:
        assert add_plays(connection, "day", [day]) == 1
        assert add_plays(connection, "day", connection.read_parquet(str(day))) == 0
    library.run_checks()
    assert library.fetch_rows("from stored.plays") == []
    assert library.fetch_column("select count(listener) from stored.source_playlists") == [0]
    state = """
        select
            (select count_if(not is_retired) from tracks),
            (select count_if(not is_retired) from artists),
            count(*)
        from track_identifiers where kind = 'musicbrainz'
    """
    assert (fetch_sessions(library)[1], library.fetch_rows(state)) == (
        build_titles(1, 2, 3),
        [(3, 4, 3)],
    )
    with write_catalog(library.db) as connection:
        retire_sources(connection, ["day"])
    assert library.fetch_rows(state) == [(1, 1, 0)]
    assert library.fetch_column("select title from tracks order by title") == build_titles(1, 2, 3)
