"""Tables whose columns, sections and kind are inferred from their values."""

import random
import re
import shlex
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playrec_db.cli.options import parse_mapping
from playrec_db.errors import PlayrecError
from playrec_db.sources.files import times
from tests.sources.files.samples import (
    build_workbook,
    build_zip,
    get_names,
    get_rejections,
    parse_attachment,
    parse_file,
)

START = datetime(2025, 5, 20, 9, 30, 10)
SONGS = [("Ana", "One", "First"), ("Bo", "Two", "Second"), ("Cy", "Low Tide", "Third")]
SONGS += [("Di", "Four", "Fourth")]
NAMES = [(artist, title) for artist, title, _ in SONGS]
NAME_ORDERS = ["artist title", "title artist", "artist title album", "artist album title"]
NAME_ORDERS += ["title artist album", "title album artist"]
TIMES = [START + timedelta(minutes=4 * index) for index in range(len(SONGS))]


def format_rows(header, row_format, songs=SONGS):
    rows = [header] if header else []
    for index, (artist, title, album) in enumerate(songs):
        time = START + timedelta(minutes=4 * index)
        unix_time = int((time - datetime(1970, 1, 1)).total_seconds())
        fields = {"at": time, "unix": unix_time, "n": index + 1, "id": f"{index}AbC".ljust(22, "x")}
        rows.append(row_format.format(artist=artist, title=title, album=album, **fields))
    return "\n".join(rows) + "\n"


def get_playlists(parsed):
    titles = [track.title for track in parsed.tracks]
    return [
        (playlist.name, [titles[number] for number in playlist.entries])
        for playlist in parsed.playlists
    ]


def generate_songs(seed, song_count=60):
    rng = random.Random(seed)
    keys = [(rng.randrange(6), rng.randrange(3), rng.randrange(9)) for _ in range(song_count)]
    return [
        (f"Band {artist}", f"Tune {artist} {album} {title}", f"Record {artist} {album}")
        for artist, album, title in keys
    ]


@pytest.mark.parametrize(
    ("header", "row_format"),
    [
        ("Last Modified,Track Description,Country", '{at:%FT%TZ},"{artist} - {title}",Peru'),
        ("Track Name,Last Played Date,Is User Initiated", "{artist} - {title},{unix}000,true"),
        ("Content Name,Artist Name,Event Start Timestamp", "{title},{artist},{at}"),
        (
            "timeHuman,timeMs,artist,track",
            '"{at:%B %d, %Y at %H:%M} GMT",{unix}000,{artist},{title}',
        ),
        ("Modified,Track,Reference", "{at},{artist} - {title},1453578{n}00"),
        ("artist_name,track_title,entry_date", "{artist},{title},{at}"),
        ("date,grandparent_title,title", "{unix},{artist},{title}"),
        ("", "{at},{title},{artist},200000"),
        ("", "{at},{title},{artist},200000,"),
        ("", "{at},{id},{title},{artist},200000"),
        ("", "user_000001\t{at:%FT%TZ}\t\t{artist}\t\t{title}"),
        ("", "{artist},{album},{title},{at:%d.%m.%Y %H:%M:%S} +00:00,,"),
        ("", '"{artist}", "{title}", "{album}", "{at}", "{artist}", "200"'),
        ("", "{at}\tAudio\t{artist} - {title} ({album})\tDirectPlay\tWeb\t200"),
        ("#AUDIOSCROBBLER/1.1\n#TZ/UTC", "{artist}\t{album}\t{title}\t{n}\t200\tL\t{unix}\t"),
        ("#AUDIOSCROBBLER/1.1", "{artist}\t\t{title}\t\t200\tL\t{unix}"),
    ],
)
def test_history_is_recognised_by_its_values(header, row_format):
    parsed = parse_file(format_rows(header, row_format))
    assert (get_names(parsed), parsed.playlists, parsed.rejections) == (NAMES, [], [])
    assert parsed.plays["played_at"].to_pylist() == TIMES


@given(
    seed=st.integers(0, 999),
    order=st.sampled_from(NAME_ORDERS),
    row_format=st.sampled_from(["{{at}},{}", "{},{{at}}", "{{unix}},{},200000"]),
)
def test_headerless_order_follows_repetition(seed, order, row_format):
    songs = generate_songs(seed)
    cells = ",".join(f"{{{name}}}" for name in order.split())
    parsed = parse_file(format_rows("", row_format.format(cells), songs))
    played_tracks = [parsed.tracks[number] for number in parsed.plays["track"].to_pylist()]
    assert [(track.artist, track.title) for track in played_tracks] == [song[:2] for song in songs]


@pytest.mark.parametrize(("header", "row_format"), [("", ""), ("n,song", "{n},")])
def test_title_first_order_is_inferred_from_repeated_artists(header, row_format):
    songs = generate_songs(1)
    parsed = parse_file(format_rows(header, row_format + "{title} - {artist}", songs))
    assert get_names(parsed) == [song[:2] for song in songs]


@pytest.mark.parametrize(
    ("header", "row_format"),
    [
        ("", "{artist},{title}"),
        ("", "{at};{artist};{title}"),
        ("", "Peru,{artist} - {title},Home"),
        ("", "{n}\t{artist}\t{title}\t3:20"),
        ("maa,kappale,kesto", "Peru,{artist} - {title},200"),
        ("Sıra No,Kim,Parça Başlığı", "{n},{artist},{title}"),
    ],
)
def test_ambiguous_table_error_suggests_a_working_mapping(header, row_format):
    table = format_rows(header, row_format)
    with pytest.raises(PlayrecError) as error:
        parse_file(table, "export.txt")
    options = shlex.split(re.search(r"For example, (.*?) reads", str(error.value))[1])
    parsed = parse_file(table, mapping=parse_mapping(options[1::2]))
    assert (get_names(parsed), parsed.rejections) == (NAMES, [])


@pytest.mark.parametrize("header", ["", "when,x,y", "My songs\n\ntime,artist,title"])
def test_column_numbers_skip_only_a_real_header(header):
    parsed = parse_file(
        format_rows(header, "{at},{title},{artist}"), mapping={"artist": "3", "title": "2"}
    )
    assert (get_names(parsed), len(parsed.plays), parsed.rejections) == (NAMES, 4, [])


def test_mapping_by_a_value_of_the_first_row_keeps_that_row():
    table = format_rows("", "{at},{title},{artist}")
    assert get_names(parse_file(table, mapping={"artist": "Ana", "title": "One"})) == NAMES


@pytest.mark.parametrize(
    ("header", "row_format"),
    [
        ("", "{artist} - [{album} #0{n}] {title}"),
        ("", "Various - [{album} CD1 #0{n}] {title} // {artist}"),
        ("", '"{artist} - {title}"'),
        ("", "{artist} - {title},,"),
        ("", "{n}\t{artist} - {title}\t3:20"),
        ("", "{at} {artist} - {title}"),
        ("", "[{at:%d.%m.%Y %H:%M}] - {artist} - {title}"),
        ("", "{at:%H:%M} : {artist} - {title}"),
        ("", "{n}. {artist} - [{album}] {title} [3:20]"),
        ("", "/Music/{artist}/{album} (2001)/Digital Media 01/0{n} {title}.flac"),
        ("| Artist | Title |\n|---|:--|", "| {artist} | {title} |"),
        ("name       playtime   artist\n" + "-" * 30, "{title:11}00:03:20   {artist}"),
        ("name,playtime,bpm,key,artist", "{title},00:03:20,120,8A,{artist}"),
        ("artist,title,created_at", "{artist},{title},{at}"),
        ("artist,title,Last Played,Play Count", "{artist},{title},{at},3"),
    ],
)
def test_playlist_parses_identically_in_every_format(header, row_format):
    parsed = parse_file(format_rows(header, row_format), "mix.txt")
    assert (get_names(parsed), parsed.rejections) == (NAMES, [])
    assert get_playlists(parsed) == [("mix", [title for _, title in NAMES])]


def test_title_that_looks_like_an_id_stays_a_title():
    songs = [*SONGS, ("Ed", "allinlowercaseunspaced", "Fifth")]
    assert get_names(parse_file(format_rows("artist,track", "{artist},{title}", songs))) == [
        song[:2] for song in songs
    ]


def test_duration_named_in_milliseconds_is_not_read_as_seconds():
    [track] = parse_file("artist,title,Media Duration In Milliseconds\nAna,One,186000.0").tracks
    assert track.duration_ms == 186_000


def test_commas_in_text_list_are_not_separators():
    parsed = parse_file("Ana, Bo - One\nCy, Di - Two\nEd, Flo - Three\n", "mix.csv")
    assert get_names(parsed) == [("Ana, Bo", "One"), ("Cy, Di", "Two"), ("Ed, Flo", "Three")]


def test_versions_in_brackets_are_not_albums():
    parsed = parse_file(format_rows("n,track", "{n},{artist} - {title} (Original Mix)"))
    assert [track.title for track in parsed.tracks] == [f"{t} (Original Mix)" for _, t in NAMES]


def test_repeated_header_starts_a_playlist_named_by_its_heading():
    def format_section(name, songs):
        heading = f"Date,On Air,Show Name\n2025-05-20,09:00:00,{name}\nTime,Artist,Song,Label"
        return format_rows(heading, "{at:%T},{artist},{title},", songs)

    parsed = parse_file(
        format_section("Early", SONGS[:2])
        + format_section("Late", SONGS[2:]).replace("Song", "SONG")
    )
    assert get_playlists(parsed) == [("Early", ["One", "Two"]), ("Late", ["Low Tide", "Four"])]
    assert {track.duration_ms for track in parsed.tracks} == {None}
    assert [location for location, _, _ in get_rejections(parsed)] == ["line 6", "line 7", "line 8"]


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("position", "1 2 1 2", [("mix (1)", "AB"), ("mix (2)", "CD")]),
        ("rank", "2 1 2 1", [("mix (1)", "BA"), ("mix (2)", "DC")]),
        ("position", "3 9 1 3", [("mix", "ABCD")]),
        ("position", "1 2 2 3", [("mix", "ABCD")]),
        (
            "date,rank",
            "2025-05-20,1 2025-05-21,1 2025-05-20,2 2025-05-21,2",
            [("mix 2025-05-20", "AC"), ("mix 2025-05-21", "BD")],
        ),
        ("user_id", "u1 u2 u1 u2", [(None, "AC"), (None, "BD")]),
        ("user_id", "u1 u1 u1 u1", [("mix", "ABCD")]),
        ("user,position", "u1,1 u2,2 u1,3 u2,4", [("mix", "ABCD")]),
    ],
)
def test_positions_dates_and_users_separate_playlists(header, rows, expected):
    lines = (f"{row},Ana,{title}" for row, title in zip(rows.split(), "ABCD", strict=True))
    playlists = get_playlists(parse_file("\n".join([f"{header},artist,title", *lines])))
    assert [(name, "".join(titles)) for name, titles in playlists] == expected


def test_abbreviated_features_are_read_as_percentages():
    [track] = parse_file("title,artist,nrgy,dnce,dB,live,val,dur\nOne,Ana,41,58,-7,1,90,200").tracks
    assert (track.energy, track.danceability, track.liveness, track.valence) == (
        0.41,
        0.58,
        0.01,
        0.9,
    )
    assert (track.loudness, track.duration_ms) == (-7, 200_000)


def test_hour_column_and_lengths_in_seconds_are_parsed():
    parsed = parse_file(
        'Date Played,Hours,Listening Time,Track Description\n20250520,"9, 14",3,Ana - One'
    )
    [play] = parsed.plays.to_pylist()
    assert (play["played_at"], play["ms_played"]) == (datetime(2025, 5, 20, 9), 3000)


@pytest.mark.parametrize(
    "header", ["", "#ARTIST\t#ALBUM\t#TITLE\t#N\t#LENGTH\t#RATING\t#TIMESTAMP"]
)
def test_seeds_exclude_skipped_scrobbles(header):
    log = format_rows(header, "{artist}\t{album}\t{title}\t{n}\t200\tL\t{unix}")
    seeds = parse_attachment(
        build_zip({"a.scrobbler.log": log.replace("2\t200\tL", "2\t200\tS")}), "logs.zip"
    )
    assert {track.title for track in seeds.tracks} == {"One", "Low Tide", "Four"}


def test_films_and_disliked_tracks_are_rejected():
    table = "media_type,artist,title,preference\ntrack,Ana,One,LOVE\nepisode,Soap,Pilot,\n"
    assert get_names(parse_file(table + "track,Bo,Two,DISLIKE")) == [("Ana", "One")]
    liked, disliked = [{"artist": "Ana", "title": "One"}], [{"artist": "Bo", "title": "Two"}]
    assert get_names(parse_file(build_workbook(favourites=liked, dislikedTracks=disliked))) == [
        ("Ana", "One")
    ]


@pytest.mark.parametrize(
    "content",
    [
        format_rows("title,visited", "{title} - Search,{at}"),
        format_rows("", "{at},INFO,{artist} - {title}"),
        format_rows("Container Description,Type", "{artist} - {album},Album"),
        format_rows("Results", "<li>{artist} - {title}</li>"),
    ],
)
def test_other_tables_and_markup_in_an_archive_give_no_tracks(content):
    seeds = parse_attachment(
        build_zip({"other.csv": content, "mix.txt": "Ed - Five"}), "export.zip"
    )
    assert list(map(str, seeds.tracks)) == ["Ed - Five"]


@pytest.mark.parametrize(
    "cell",
    ["20.05.2025 11:30:10 +02:00", "May 20, 2025 at 4:30:10 AM GMT-5", "5/20/25, 9:30:10 AM PDT"],
)
def test_time_with_zone_is_parsed(cell):
    assert times.parse_datetime(cell) == START


def test_load_prints_kind_and_first_row_and_maps_by_number(playrec, tmp_path):
    path = tmp_path / "plays.csv"
    path.write_text(format_rows("", "{at},{title},{artist}"))
    options = ["--map", "artist=3", "--map", "title=2"]
    summary = playrec("load", path, *options, db=tmp_path / "new.duckdb").out
    assert "plays.csv: a table with no header, read as a listening history" in summary
    assert "first row: played_at '2025-05-20 09:30:10', artist 'Ana', title 'One'" in summary
    assert "of 4 plays" in summary


def test_recommend_maps_columns(playrec, demo_catalog, tmp_path):
    path = tmp_path / "seeds.csv"
    path.write_text("Africa,Toto\nToxic,Britney Spears\n")
    assert "--map" in playrec("recommend", path, db=demo_catalog).err
    options = ["--map", "artist=2", "--map", "title=1", "--format", "csv"]
    mapped = playrec("recommend", path, *options, db=demo_catalog)
    missing = playrec("recommend", path, *options, "--map", "album=9", db=demo_catalog)
    path.write_text("title,artist\n" + path.read_text())
    named = playrec("recommend", path, "--format", "csv", db=demo_catalog)
    assert (mapped.code, mapped.out) == (0, named.out)
    assert "has no column '9'" in missing.err
