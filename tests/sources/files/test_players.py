"""Media players' playlists: M3U, PLS, XSPF, JSPF and XML libraries."""

import json
import plistlib

import pytest

from playrec_db.errors import PlayrecError
from tests.loading.builders import build_uri
from tests.sources.files.samples import build_track, get_names, get_rejections, parse_file

SONGS = [("Ana Ré", "Low Tide"), ("50 Foot", "99 Ways"), ("Cy", "Home - Live")]
MBID = "0f0e0d0c-0b0a-4908-8706-050403020100"


def format_lines(line_format, first_number=9):
    return "".join(
        line_format.format(artist=artist, title=title, number=number) + "\n"
        for number, (artist, title) in enumerate(SONGS, first_number)
    )


@pytest.mark.parametrize(
    "line_format",
    [
        "#EXTINF:1,{artist} - {title}\n{number}.mp3",
        "#EXTINF:1, {number}. {artist} - {title}\n{number}.mp3",
        "#EXTINF:1,{artist} - {title}\n/music/{artist}/{title}/{number:02} {title}.mp3",
        "#EXTINF:1,{title} - {artist}\n/Users/me/Music/Media/{artist}/Hits/{number:02} {title}.m4a",
        "#EXTINF:1,{title} - {artist}\nMusic/Compilations/Hits/1-{number:02} {title}.m4a",
        "#EXTINF:1,{title}\n/music/{artist}/Hits/{number:02} - {title}.flac",
        "#EXTINF:1,{title}\nmix/{artist} - {title}.flac",
        "#EXTINF:1,{number:02} {artist} - {title}\n{number:02} {artist} - {title}.mp3",
        "#EXTINF:1,{title}\n#EXTART:{artist}\nhttps://host/stream?id={number}",
        "/home/me/Music/{artist}/Hits/2-{number:02} - {title}.flac",
        "..\\{artist}\\1999 - Hits\\CD 1\\{number:02} {title}.mp3",
        "D:\\Rock\\{artist} - Hits\\{number:02}. {title}.mp3",
        "{artist}/Hits/{title}.ogg",
        "SD:Music/Mix/1{number:02}. {artist} - {title}.flac",
        "/data/old/party/{number:02} - {artist} - {title}.mp3",
        "{artist} - Hits - {number:02} - {title}.mp3",
        "{artist} - {title}.opus",
        "[0:{number:02}] {artist} - {title}",
    ],
)
def test_every_m3u_style_yields_the_same_names(line_format):
    parsed = parse_file(format_lines(line_format), "mix.m3u")
    assert (get_names(parsed), parsed.rejections, parsed.unused_columns) == (SONGS, [], [])


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/home/me/Music/Ana%20R%C3%A9%20-%20One.mp3", ("Ana Ré", "One")),
        ("file:///C:/Music/Ana/First/01%20One.mp3", ("Ana", "One")),
        ("Ana_Re\u0301_-_Low_Tide.mp3", ("Ana Ré", "Low Tide")),
        ("Ana - 100%25 Sure.mp3", ("Ana", "100%25 Sure")),
        ("Ana/First/01 One - 2011 Remaster.mp3", ("Ana", "One - 2011 Remaster")),
        ("Old/Party/01 Ana - One (Club Mix).mp3", ("Ana", "One (Club Mix)")),
        ("00:00 - Ana - One", ("Ana", "One")),
        ("11:11 - One", ("11:11", "One")),
        ("311 - Amber.mp3", ("311", "Amber")),
        ("50 Foot - One.mp3", ("50 Foot", "One")),
        ("Madonna/Music/01 Music.mp3", ("Madonna", "Music")),
    ],
)
def test_names_are_extracted_from_path(path, expected):
    assert get_names(parse_file(path, "mix.m3u")) == [expected]


@pytest.mark.parametrize(
    "path",
    ["/home/me/Party/01 One.mp3", "Music/Party/One.mp3", "Various Artists/Hits/01 One.mp3"],
)
def test_artist_is_not_inferred_from_unrelated_directories(path):
    with pytest.raises(PlayrecError, match="no track that can be read"):
        parse_file(path, "mix.m3u")


def test_leading_number_is_an_artist_among_unnumbered_files():
    assert get_names(parse_file("Ana - One.mp3\nBo - Two.mp3\n41 - Three.mp3"))[2] == (
        "41",
        "Three",
    )


def test_pls_entries_are_ordered_by_index():
    text = "[playlist]\nTitle2=Bo - Two\nFile2=2.mp3\nFile1=C:\\Ana - One.mp3\nFile3=http://radio\n"
    parsed = parse_file(text + "Length1=20\nNumberOfEntries=3\nVersion=2", "car.pls")
    assert get_names(parsed) == [("Ana", "One"), ("Bo", "Two")]
    assert [location for location, _, _ in get_rejections(parsed)] == ["line 5"]


XSPF = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<playlist xmlns="http://xspf.org/ns/0/"><title>Car</title><creator>me</creator><trackList>
<track><title>Déjà Vu - Live</title><creator>Ana &amp; Bo</creator><duration>185000</duration>
<identifier>https://musicbrainz.org/recording/{MBID}</identifier></track>
<track><location>file:///music/Cy%20-%20Two.mp3</location></track>
<track><location>{build_uri(1)}</location></track>
</trackList></playlist>""".encode("latin-1")
JSPF = {
    "title": "Car",
    "track": [
        {"title": "Déjà Vu - Live", "creator": "Ana & Bo", "duration": 185_000}
        | {"identifier": [f"https://musicbrainz.org/recording/{MBID}"]},
        {"location": ["file:///music/Cy%20-%20Two.mp3"]},
        {"identifier": build_uri(1)},
    ],
}


@pytest.mark.parametrize("content", [XSPF, json.dumps({"playlist": JSPF})], ids=["xspf", "jspf"])
def test_xspf_and_jspf_parse_identically(content):
    parsed = parse_file(content, "list")
    assert parsed.tracks == [
        build_track(None, "Déjà Vu - Live", "Ana & Bo", duration_ms=185_000, mbid=MBID),
        build_track(None, "Two", "Cy"),
        build_track(build_uri(1)),
    ]
    assert [(item.name, len(item.entries)) for item in parsed.playlists] == [("Car", 3)]


def test_apple_library_excludes_built_in_playlists():
    def build_playlist(name, *ids, **flags):
        return {"Name": name, "Playlist Items": [{"Track ID": item} for item in ids]} | flags

    tracks = {
        "1": {"Name": "One", "Artist": "Ana", "Total Time": 185_000, "Explicit": True},
        "2": {"Name": "Two", "Artist": "Bo", "Year": 1999, "Genre": "Pop", "Clean": True},
        "3": {"Name": "Talk", "Artist": "Cy", "Podcast": True},
    }
    playlists = [
        build_playlist("Library", 1, 2, 3, Master=True),
        build_playlist("Musik", 1, 2, **{"Distinguished Kind": 4}),
        build_playlist("Trips", 1, 2, Folder=True),
        build_playlist("Car", 2, 3, 1),
        {"Name": "Empty"},
    ]
    parsed = parse_file(plistlib.dumps({"Tracks": tracks, "Playlists": playlists}), "Library.xml")
    assert parsed.tracks == [
        build_track(None, "One", "Ana", duration_ms=185_000, explicit=True),
        build_track(None, "Two", "Bo", year=1999, genres=("pop",), explicit=False),
    ]
    assert [(item.name, list(item.entries)) for item in parsed.playlists] == [("Car", [1, 0])]
    built_in = "is a folder or one of Apple's built-in lists"
    assert get_rejections(parsed) == [
        ("track 3", None, "is a podcast or an audiobook"),
        *((f"playlist {name}", None, built_in) for name in ("Library", "Musik", "Trips")),
        ("playlist Empty", None, "has no tracks"),
    ]


def test_rekordbox_entries_resolve_by_id_or_location():
    parsed = parse_file(
        '<?xml version="1.0"?><DJ_PLAYLISTS><COLLECTION>'
        '<TRACK TrackID="7" Name="One" Artist="Ana" TotalTime="20" Tonality="F#m" Year="0"/>'
        '<TRACK TrackID="8" Name="Two" Artist="Bo" Location="file://two"/></COLLECTION>'
        '<PLAYLISTS><NODE Name="ROOT"><NODE Name="Warm-up"><TRACK Key="8"/><TRACK Key="7"/></NODE>'
        '<NODE Name="Peak"><TRACK Key="file://two"/></NODE></NODE></PLAYLISTS></DJ_PLAYLISTS>'
    )
    assert parsed.tracks[0] == build_track(None, "One", "Ana", duration_ms=20_000, key=6, mode=0)
    assert [(item.name, list(item.entries)) for item in parsed.playlists] == [
        ("Warm-up", [1, 0]),
        ("Peak", [1]),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "<plist><dict><key>Tracks</key><string>&a;</string></dict></plist>",
        "<p><track>&a;</track></p>",
    ],
)
def test_xml_entities_are_never_expanded(body):
    with pytest.raises(PlayrecError, match=r"(?i)damaged.*entit"):
        parse_file(f'<?xml version="1.0"?><!DOCTYPE x [<!ENTITY a "Ana">]>{body}')
