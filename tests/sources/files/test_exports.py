"""Exporters' tables, whose columns are detected by name and by value."""

import tomllib
from importlib.resources import files

import pytest

from playrec_db.errors import PlayrecError
from tests.loading.builders import build_uri
from tests.sources.files.samples import build_track, get_names, get_rejections, parse_file

LANGUAGES = tomllib.loads(
    files("playrec_db.sources.files").joinpath("exportify.toml").read_text("utf-8")
)
TRACK_ID, ARTIST_ID = "4Ab9" + "x" * 18, "1Cd8" + "y" * 18


@pytest.mark.parametrize("language", LANGUAGES)
def test_exportify_parses_identically_in_every_language(language):
    artists = build_uri(2, "artist"), build_uri(3, "artist")
    row = (
        f"{build_uri(1)}|One|{', '.join(artists)}|Ana, Bo|{build_uri(4, 'album')}"
        "|First|1999-02-03|185000|true"
        "|61|2024-05-01T10:00:00Z|pop|k-pop|0.1|0.2|5|-6.5|1|0.3|0.4|0.5|0.6|0.7|120|4|USABC1234567"
    )
    lines = ('"' + line.replace("|", '","') + '"' for line in (LANGUAGES[language] + "|ISRC", row))
    parsed = parse_file("\n".join(lines))
    assert parsed.tracks == [
        build_track(
            *(build_uri(1), "One", "Ana"),
            **{"artists": ("Ana", "Bo"), "artist_uri": artists[0], "artist_uris": artists},
            **{
                "album": "First",
                "album_uri": build_uri(4, "album"),
                "year": 1999,
                "explicit": True,
            },
            **{"duration_ms": 185_000, "popularity": 61, "isrc": "USABC1234567", "tempo": 120},
            **{"genres": ("pop",), "artist_genres": ("k-pop",), "key": 5, "mode": 1},
            **{"danceability": 0.1, "energy": 0.2, "speechiness": 0.3, "acousticness": 0.4},
            **{"instrumentalness": 0.5, "liveness": 0.6, "valence": 0.7, "loudness": -6.5},
            time_signature=4,
        )
    ]
    assert parsed.playlists[0].last_added_at.year == 2024
    assert parsed.unused_columns == parsed.rejections == []


def test_single_foreign_header_name_is_not_translated():
    parsed = parse_file("artist,title,Volume\nAna,One,0.8")
    assert (parsed.tracks[0].loudness, parsed.unused_columns) == (None, ["Volume"])


@pytest.mark.parametrize(
    ("table", "unused"),
    [
        (f"kappale,esittäjä,tunnus\nOne,Ana,spotify:track:{TRACK_ID}", ["kappale", "esittäjä"]),
        (f"One;Ana;https://open.spotify.com/track/{TRACK_ID}?si=1", ["column 1", "column 2"]),
        (f"My mix\n\nsp_key\tplays\n{TRACK_ID}\t7", ["plays"]),
    ],
)
def test_track_ids_need_no_known_header(table, unused):
    parsed = parse_file(table)
    assert parsed.tracks == [build_track(f"spotify:track:{TRACK_ID}")]
    assert (parsed.unused_columns, parsed.rejections) == (unused, [])


def test_id_types_are_detected_under_unknown_header_names():
    header = "curator_user,the_artist_key,the_song_key,code,title,artist"
    [first_track] = parse_file(
        f"{header}\n{'7' * 22},{ARTIST_ID},{TRACK_ID},USABC1234567,One,Ana"
    ).tracks
    assert (first_track.uri[-22:], first_track.artist_uri[-22:]) == (TRACK_ID, ARTIST_ID)
    assert first_track.isrc == "USABC1234567"


@pytest.mark.parametrize(
    "table",
    [
        f"Album URI,Album Name,Album Artist Name(s)\n{build_uri(1, 'album')},First,Ana",
        f"id,followers,genres,name\n{ARTIST_ID},12,pop,Ana",
    ],
)
def test_album_or_artist_table_is_rejected(table):
    with pytest.raises(PlayrecError, match="no column of Spotify track ids"):
        parse_file(table)


def test_chosic_percentages_and_keys_are_converted():
    parsed = parse_file(
        "#,Song,Artist,Camelot,Album Date,Time,Dance,Energy,Happy,Loud (Db),Key,Added At\n"
        "1,One,Ana,2A,1985-00-00,03:45,57,1,88,-8,D#/E♭ minor,2025-01-01\n"
        "2,Two,Bo,1B,2001-04-08,04:05,60,70,10,-5,B,2025-01-02"
    )
    assert parsed.tracks[0] == build_track(
        **{"title": "One", "artist": "Ana", "year": 1985, "duration_ms": 225_000, "loudness": -8},
        **{"danceability": 0.57, "energy": 0.01, "valence": 0.88, "key": 3, "mode": 0},
    )
    assert (parsed.tracks[1].key, parsed.tracks[1].mode) == (11, 1)
    assert (parsed.unused_columns, len(parsed.playlists)) == (["Camelot"], 1)


def test_rekordbox_and_apple_music_text_exports_are_parsed():
    rekordbox = "#\tTrack Title\tArtist\tBPM\tTime\tKey\tDate Added\n"
    rekordbox += "1\tOne\tAna\t125.00\t05:55\t5A\t2021-12-24"
    assert parse_file(rekordbox.encode("utf-16"), "set.txt").tracks == [
        build_track(None, "One", "Ana", tempo=125, duration_ms=355_000, key=0, mode=0)
    ]
    apple = "Name\tArtist\tTime\tLast Played\tLocation\r"
    apple += '"B" Side\tAna\t172\t4/30/25, 8:52 AM\rTwo\tBo\t200'
    parsed = parse_file(apple, "mix.txt")
    assert parsed.tracks[0] == build_track(None, '"B" Side', "Ana", duration_ms=172_000)
    assert (len(parsed.playlists[0].entries), parsed.plays) == (2, None)


def test_takeout_artist_columns_are_combined():
    table = 'Video ID,Song Title,Artist Name 1,Artist Name 2\nv1,One,"Now, Now",Bo\nv2,Two,Ana,'
    parsed = parse_file(table)
    assert [(item.artists, item.credit) for item in parsed.tracks] == [
        (("Now, Now", "Bo"), None),
        (("Ana",), None),
    ]
    assert parsed.unused_columns == ["Video ID"]


def test_album_and_artist_rows_are_rejected():
    parsed = parse_file(
        "Track name,Artist name,Album,Playlist name,Type,Spotify - id\n"
        f"First,Ana,First,Songs,Favorite,{TRACK_ID}\n"
        f"First,Ana,First,Albums,Album,{'2' * 22}\n"
        f"Ana,,,Artists,Artist,{ARTIST_ID}\n"
        f"Two,Ana,First,Songs,Album,{'3' * 22}"
    )
    assert get_names(parsed) == [("Ana", "First"), ("Ana", "Two")]
    assert [location for location, _, _ in get_rejections(parsed)] == ["line 3", "line 4"]


def test_subgenre_is_merged_into_genres():
    table = "title,artist,playlist_id,playlist_genre,playlist_subgenre\nOne,Ana,1,latin,Reggaeton"
    assert parse_file(table).tracks[0].genres == ("latin", "reggaeton")


def test_track_number_column_is_not_assigned_to_title():
    assert get_names(parse_file("Name,Artist,Track\nOne,Ana,7")) == [("Ana", "One")]


@pytest.mark.parametrize(
    ("rows", "lengths"),
    [
        ("A,1 A,2 B,1 A,1 A,2 A,3", [2, 3, 1]),
        ("A,1 A,2 A,1 A,2", [2, 2]),
        ("A,2 B,1 A,1 B,2 A,3", [3, 2]),
        ("A, A, B, A, A,", [2, 2, 1]),
        ("A, B, A, B, A,", [3, 2]),
        ("A, A, B, B, A,", [3, 2]),
    ],
)
def test_same_name_playlists_are_split_and_interleaved_rows_are_grouped(rows, lengths):
    table = "".join(f"{row},Ana,Song {index}\n" for index, row in enumerate(rows.split()))
    parsed = parse_file("playlist,position,artist,title\n" + table)
    assert [len(item.entries) for item in parsed.playlists] == lengths


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('1,"Ana "Ace" Bo","One, Two"', [('Ana "Ace" Bo', "One, Two")]),
        ('1,"Ana, Bo","Act 1: "Hello""', [("Ana, Bo", 'Act 1: "Hello"')]),
        ('1,Ana,"One\n2,Bo,Two\n3,Cy,Mix 12"', [("Ana", '"One'), ("Bo", "Two"), ("Cy", 'Mix 12"')]),
        ('1,Ana,"One,\nand two"', [("Ana", "One,\nand two")]),
    ],
)
def test_unbalanced_quotes_drop_no_rows(rows, expected):
    parsed = parse_file("Index,Artist,Title\n" + rows)
    assert (get_names(parsed), parsed.rejections) == (expected, [])
