"""Each file format, parsed without a catalog."""

import gzip
import json
from datetime import datetime

import pytest

from playrec_db.errors import PlayrecError
from playrec_db.sources.files import read_playlists
from playrec_db.sources.references import TrackRef
from tests.loading.builders import (
    build_playlist,
    build_spotify_id,
    build_uri,
    format_export,
    format_mpd_slice,
)
from tests.sources.files.samples import (
    build_parquet,
    build_track,
    build_workbook,
    build_zip,
    get_names,
    get_rejections,
    parse_attachment,
    parse_file,
)

ID = build_spotify_id(1)
RECORDS = [
    {"playlist": "Fête", "artist": "311", "title": 1979, "energy": 0.1, "explicit": True},
    {"playlist": "Fête", "artist": "NA", "title": 22, "energy": None, "explicit": False},
]


@pytest.mark.parametrize(
    "content",
    [
        "playlist\tartist\ttitle\tenergy\texplicit\nFête\t311\t1979\t.1\tyes\nFête\tNA\t22\tNA\t0",
        "\n".join(map(json.dumps, RECORDS)),
        "\n".join(map(json.dumps, RECORDS)).replace("null", "NaN"),
        json.dumps(RECORDS, indent=2).encode("utf-16"),
        gzip.compress(json.dumps(RECORDS).encode(), mtime=0),
        build_parquet(RECORDS),
        build_workbook(songs=RECORDS),
    ],
    ids=["tsv", "jsonl", "jsonl with NaN", "utf-16 json", "gzipped json", "parquet", "xlsx"],
)
def test_table_formats_are_detected_by_content_and_parse_identically(content):
    parsed = parse_file(content, name="no-suffix")
    assert parsed.tracks == [
        build_track(artist="311", title="1979", energy=0.1, explicit=True),
        build_track(artist="NA", title="22", explicit=False),
    ]
    assert [(item.name, list(item.entries)) for item in parsed.playlists] == [("Fête", [0, 1])]
    assert parsed.rejections == []


def test_each_sheet_of_a_workbook_is_a_playlist():
    song = [{"artist": "Ana", "title": "One"}]
    assert [item.name for item in parse_file(build_workbook(Gym=song, Car=song)).playlists] == [
        "Gym",
        "Car",
    ]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            f",track_id,artists,track_name,energy,track_genre\n7,{ID},Ana;Bo,One,0.5,K-Pop",
            {"artist": "Ana", "artists": ("Ana", "Bo"), "title": "One", "genres": ("k-pop",)},
        ),
        (
            f"""id,name,artists,id_artists,release_date,energy\n{ID},One,"['A, B', ""C's""]","""
            f""""['{build_spotify_id(2)}', '{build_spotify_id(3)}']",22-02-1922,0.5""",
            {"artist": "A, B", "artists": ("A, B", "C's"), "artist_uri": build_uri(2, "artist")}
            | {"artist_uris": (build_uri(2, "artist"), build_uri(3, "artist"))}
            | {"title": "One", "year": 1922},
        ),
        (
            f"\ufefftrack_id,key,mode,time_signature,energy\n{ID},C#,Minor,03-Apr,0.5",
            {"key": 1, "mode": 0, "time_signature": 3},
        ),
        (f"track_id,energy,id\nTRAAAAW128F429D538,0.5,{ID}", {}),
        (
            f"energy,key,tempo,type,id,uri\n0.5,-1,0,audio_features,{ID},{build_uri(1)}",
            {},
        ),
        (
            f"Track URL,\tISRC,Duration (ms),Energy\n"
            f"https://open.spotify.com/intl-de/track/{ID}?si=1,us-abc-12-34567,3:05,0.5",
            {"isrc": "USABC1234567", "duration_ms": 185_000},
        ),
    ],
)
def test_feature_tables_give_tracks_and_no_playlist(table, expected):
    parsed = parse_file(table)
    assert parsed.tracks == [build_track(uri=build_uri(1), energy=0.5, **expected)]
    assert parsed.playlists == parsed.rejections == []


def test_export_is_one_playlist_named_after_its_file():
    [parsed_playlist] = parse_file(format_export([1, 2, 1]), name="road_trip (2).csv.gz").playlists
    assert (parsed_playlist.name, len(parsed_playlist.entries)) == ("road trip (2)", 3)
    assert parsed_playlist.modified_at == datetime(2024, 1, 1)


def test_trackid_is_a_position_only_if_it_starts_at_zero_or_one():
    table = "Playlistid,Trackid,artist,title\n5,1,A,Second\n5,0,A,First\n6,90,A,X\n6,40,A,Y"
    assert [list(item.entries) for item in parse_file(table).playlists] == [[1, 0], [2, 3]]


def test_playlist_listed_under_two_genres_keeps_each_entry_once():
    head = "track_id,track_name,track_artist,playlist_id,playlist_genre,playlist_subgenre\n"
    rows = [f"{ID},NA,NA,{build_spotify_id(9)},{genre},x\n" for genre in ("rock", "rock", "pop")]
    parsed = parse_file(head + "".join(rows))
    [parsed_playlist] = parsed.playlists
    assert (parsed_playlist.external_id, len(parsed_playlist.entries)) == (
        build_uri(9, "playlist"),
        2,
    )
    assert set(get_names(parsed)) == {(None, None)}
    assert [location for location, _, _ in get_rejections(parsed)] == ["line 4"]


def test_unbalanced_and_escaped_quotes_do_not_affect_other_rows():
    parsed = parse_file(
        '"user_id", "artistname", "trackname", "playlistname"\n'
        '"u1","Ana","The 12\\" Mix","mix"\n'
        '"u1","Bo","My "Real" Name, Pt. 2","mix"\n'
        '"u1","Cy","Never closed,mix\n'
        '"u2","Di","Two\nlines","mix"\n'
        '"u2","","No artist","mix"\n'
    )
    assert get_names(parsed) == [
        ("Ana", 'The 12" Mix'),
        ("Bo", 'My "Real" Name, Pt. 2'),
        ("Cy", '"Never closed'),
        ("Di", "Two\nlines"),
    ]
    assert [(item.owner, len(item.entries)) for item in parsed.playlists] == [("u1", 3), ("u2", 1)]
    assert [location for location, _, _ in get_rejections(parsed)] == ["line 7"]


def test_account_export_keeps_local_files_and_counts_episodes():
    items = [
        {
            "track": {"trackName": "One", "artistName": "Ana", "trackUri": build_uri(1)},
            "episode": None,
        },
        {"track": None, "episode": {"episodeName": "Talk", "episodeUri": build_uri(2, "episode")}},
        {"track": None, "localTrack": {"uri": "spotify:local:Bo+B:Tape:Caf%C3%A9:200"}},
    ]
    playlists = [{"name": "Mix", "items": entries} for entries in (items, items[:1], [])]
    parsed = parse_file(json.dumps({"playlists": playlists}))
    assert get_names(parsed) == [("Ana", "One"), ("Bo B", "Café")]
    assert [list(item.entries) for item in parsed.playlists] == [[0, 1], [0]]
    assert {row.reason for row in parsed.rejections} == {
        "has no tracks",
        "is a podcast or an audiobook",
    }


def test_library_export_is_liked_songs():
    library = {"tracks": [{"artist": "Ana", "track": "One", "uri": build_uri(1)}], "albums": []}
    parsed = parse_file(json.dumps(library), name="YourLibrary.json")
    assert parsed.tracks == [build_track(build_uri(1), "One", "Ana")]
    assert parsed.playlists[0].name == "Liked Songs"


@pytest.mark.parametrize("serialize", [json.dumps, lambda lists: "\n".join(map(json.dumps, lists))])
def test_bare_playlists_parse_like_those_of_a_slice(serialize):
    lists = [build_playlist(1, [1, 2]), build_playlist(2, [2])]
    assert parse_file(serialize(lists)).playlists == parse_file(format_mpd_slice(*lists)).playlists


def test_m3u_takes_names_from_descriptions_or_file_names():
    parsed = parse_file(
        '#EXTM3U\n#PLAYLIST:Car\n#EXTINF:200 logo="a,b",Ana - One, Two\nmusic/x.mp3\n'
        f"C:\\Music\\03 - 311 - Amber.flac\n#EXTINF:-1,Untitled\n{build_uri(1)}\nhttp://radio/live\n"
    )
    assert parsed.tracks == [
        build_track(artist="Ana", title="One, Two"),
        build_track(artist="311", title="Amber"),
        build_track(build_uri(1)),
    ]
    assert parsed.playlists[0].name == "Car"
    assert [location for location, _, _ in get_rejections(parsed)] == ["line 8"]


def test_text_list_accepts_bullets_comments_and_links():
    parsed = parse_file(
        f"Artist - Title\n1. Jay-Z - 99 - Live\n\n* NA – Null\n#1 Dads - So\n# a note\n"
        f"{build_uri(1)} https://open.spotify.com/track/{build_spotify_id(2)}?si=x\n"
    )
    assert get_names(parsed)[:3] == [("Jay-Z", "99 - Live"), ("NA", "Null"), ("#1 Dads", "So")]
    assert [track.uri for track in parsed.tracks[3:]] == [build_uri(1), build_uri(2)]
    assert parsed.rejections == []


def test_unknown_columns_are_listed_in_the_error_and_can_be_mapped():
    table = "Lied;Künstler\nEins;Ana"
    with pytest.raises(PlayrecError, match=r"Lied, Künstler.*--map"):
        parse_file(table)
    assert get_names(parse_file(table, mapping={"title": "lied", "artist": "Künstler"})) == [
        ("Ana", "Eins")
    ]


def test_out_of_range_value_is_rejected_without_its_row():
    parsed = parse_file(f"id,energy,key,valence\n{ID},1.5,2.5,0.25")
    assert parsed.tracks == [build_track(build_uri(1), valence=0.25)]
    assert get_rejections(parsed) == [
        ("line 2", "energy", "outside 0 to 1"),
        ("line 2", "key", "not a whole number"),
    ]


def test_column_on_another_scale_is_rejected_including_values_in_range():
    rows = (f"{build_spotify_id(value)},{value},3.58\n" for value in (1, 55, 70, 90))
    parsed = parse_file("id,energy,duration\n" + "".join(rows))
    assert {(track.energy, track.duration_ms) for track in parsed.tracks} == {(None, None)}
    assert len(parsed.rejections) == 8


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.json",
            format_mpd_slice(build_playlist(1, [1, 2]))[:-40],
            "a.json is damaged or cut off",
        ),
        ("a.json.gz", gzip.compress(b"artist,title\n" * 99)[:-9], "gz is damaged or cut off"),
        ("a.zip", build_zip({"a.csv": format_export([1])})[:-9], "a.zip is damaged or cut off"),
        ("a.parquet", build_parquet(RECORDS)[:-9], "a.parquet is damaged or cut off"),
        ("a.json", format_mpd_slice({"tracks": [{"pos": "x"}]}), r"playlists\[0\].tracks\[0\].pos"),
        ("a.json", '{"playlists": ' + "[" * 9999, "a.json is damaged"),
        ("a.json", "<html>Not found</html>", "no kind of file"),
        ("a.csv", "", "a.csv is empty"),
        ("a.csv", "artist,title\n", "holds no tracks"),
        ("a.csv", f"id,energy\n{ID},0,5\n", "line 2 has more cells"),
        ("a.zip", build_zip({"b.zip": build_zip({"a.csv": format_export([1])})}), "zip in a zip"),
        ("a.csv.gz", gzip.compress(b"artist,title\n" * 3_000_000), "expands to over 100 times"),
        ("a.zip", build_zip({"a.csv": b" " * (40 << 20)}), "expands to over 100 times"),
        ("a.zip", build_zip({f"{n}.txt": "" for n in range(501)}), "over 500 files"),
        ("a.csv", "artist,title\n" + "\n" * 200_001, "limit of 200,000 rows"),
        (
            "a.xlsx",
            build_zip({"xl/workbook.xml": "", "xl/sheet1.xml": '<c r="XFD1048576"/>'}),
            "limit of 2,000,000 short cells",
        ),
        ("a.parquet", build_parquet([RECORDS[0] | {"artist": "x" * 99_999}] * 500), "expands"),
        ("a.csv", "artist,title" + ",x" * 500, "limit of 500 columns"),
        ("a.mp3", b"ID3" + bytes(99), "no kind of file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_invalid_attachment_raises_a_specific_error(name, content, message):
    with pytest.raises(PlayrecError, match=message):
        parse_attachment(content, name)


def test_seeds_include_features_and_rejection_notes():
    table = (
        f'uri,title,artists,energy\n{build_uri(1)},One,"Ana, Bo",0.5\n'
        f"{build_uri(2, 'episode')},Talk,,"
    )
    seeds = parse_attachment(table)
    assert seeds.tracks == (TrackRef(build_uri(1), "One", ("Ana, Bo",), features={"energy": 0.5}),)
    assert seeds.notes == ("Skipped a row that is a podcast or an audiobook.",)


def test_challenge_set_is_read_as_seeds(tmp_path):
    path = tmp_path / "challenge_set.json"
    path.write_text(
        format_mpd_slice(
            build_playlist(1, [], num_holdouts=9), build_playlist(2, [5], num_holdouts=9)
        )
    )
    assert [(seeds.title, len(seeds.tracks)) for seeds in read_playlists(path)] == [
        ("List 1", 0),
        ("List 2", 1),
    ]
