"""Artist credits, track identity, and explicit flags."""

import csv
import io

import pyarrow as pa
import pytest

from playrec_db.loading.metadata import add_metadata
from playrec_db.loading.removal import remove_sources
from playrec_db.storage.writer import write_catalog
from tests.loading.builders import build_playlist, build_spotify_id, build_uri, format_mpd_slice
from tests.loading.library import Library

CREDITS = """
    select title, list(name order by position)
    from track_credits
    join artists using (artist_id)
    join tracks using (track_id)
    group by track_id, title
"""
MBID = "0f1e2d3c-4b5a-4978-8695-a4b3c2d1e0f9"
# The artist cell, the title, and the expected credits.
CASES = [
    ("Vesna", "Alone", ["Vesna"]),
    ("Oru", "Also Alone", ["Oru"]),
    ("Salt, Tar & Rope", "Knots", ["Salt, Tar & Rope"]),
    ("Salt", "Grain", ["Salt"]),
    ("Pike & Perch", "Reeds", ["Pike & Perch"]),
    ("Vesna & Oru", "Both", ["Vesna", "Oru"]),
    ("Vesna x Oru", "Both Again", ["Vesna", "Oru"]),
    ("Vesna & Nobody", "Half Known", ["Vesna & Nobody", "Vesna", "Nobody"]),
    ("Newcomer feat. Vesna", "Debut", ["Newcomer", "Vesna"]),
    ("Gull & Tern ft. Oru, Vesna", "Flock", ["Gull & Tern", "Oru", "Vesna"]),
    ("Oru;Vesna", "Listed", ["Oru", "Vesna"]),
    ("Oru;Pike & Perch", "Listed Duo", ["Oru", "Pike & Perch"]),
    ("Kit", "Rain ft. Vesna", ["Kit", "Vesna"]),
    ("Kit", "Snow (with VESNA)", ["Kit", "Vesna"]),
    ("Kit", "Hail - with Vesna", ["Kit", "Vesna"]),
    ("Kit", "Fog (feat. Lil Oak & Vesna) - Live", ["Kit", "Lil Oak", "Vesna"]),
    ("Kit", "Mist [feat. Salt, Tar & Rope & Oru]", ["Kit", "Salt, Tar & Rope", "Oru"]),
    ("Kit", "Dew (feat. Ray Ode, Jr.)", ["Kit", "Ray Ode, Jr."]),
    ("Kit", "Sleet (feat. Vesna Bell)", ["Kit", "Vesna Bell"]),
    ("Kit", "Defeat the Vesna", ["Kit"]),
    ("Kit", "Dancing with Vesna", ["Kit"]),
    ("Kit", "Stay (With Me)", ["Kit"]),
    ("Kit", "No Small Feat Today", ["Kit"]),
    ("Kit", "50 ft. Wave", ["Kit"]),
]


def format_csv(header, *rows):
    text = io.StringIO()
    csv.writer(text).writerows([header.split(), *rows])
    return text.getvalue()


@pytest.fixture(scope="module")
def credits_by_title(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("credits"))
    library.load({"all.csv": format_csv("artist title", *(case[:2] for case in CASES))})
    return dict(library.fetch_rows(CREDITS))


@pytest.mark.parametrize(("cell", "title", "names"), CASES)
def test_credits_are_parsed_from_lists_joint_cells_and_titles(credits_by_title, cell, title, names):
    assert credits_by_title[title] == names


def test_joint_credit_merges_with_song_of_lead_artist(library):
    lines = ["Oru - Tide", "Oru, Kit - Tide", "Oru & Kit - Tide", "Ash, Bo - One", "Ash, Cy - Two"]
    library.load({"mix.txt": "\n".join(lines)})
    assert dict(library.fetch_rows(CREDITS)) == {
        "Tide": ["Oru", "Kit"],
        "One": ["Ash", "Bo"],
        "Two": ["Ash", "Cy"],
    }


def test_artist_id_prevents_split_and_separates_namesakes(library):
    ids = [build_uri(number, "artist") for number in range(5)]
    known = [("Pike", ids[0]), ("Perch", ids[1]), ("Pike & Perch", ids[2]), ("Pike", ids[3])]
    rows = [(build_uri(number), *artist, f"Song {number}") for number, artist in enumerate(known)]
    guest = (build_uri(9), "Kit;Pike", f"{ids[4]};{ids[3]}", "Guest")
    library.load({"ids.csv": format_csv("uri artists artist_uris title", *rows, guest)})
    library.load({"names.txt": "Pike & Perch - Reeds\nKit - Nets (feat. Pike & Perch)"})
    credits = dict(library.fetch_rows(CREDITS.replace("list(name", "list(artists.uri")))
    assert credits["Reeds"] == [ids[2]]
    assert credits["Nets (feat. Pike & Perch)"] == [ids[4], ids[2]]
    assert credits["Guest"] == [ids[4], ids[3]]


def test_removal_reverts_added_credits_and_identifiers(library):
    state = "select list(identifier order by kind), (select count(*) from track_credits)"
    query = f"{state} from track_identifiers"
    library.load({"slice.json": format_mpd_slice(build_playlist(0, [1]))})
    row = (build_uri(1), "Artist 1;Kit", "Song 1", "QZABC2600001", MBID)
    library.load({"more.csv": format_csv("uri artists title isrc mbid", row)})
    assert library.fetch_rows(query) == [(["QZABC2600001", MBID, build_uri(1)], 2)]
    remove_sources(library.db, ["more.csv"])
    assert library.fetch_rows(query) == [([build_uri(1)], 1)]
    assert library.fetch_column("select name from artists") == ["Artist 1"]


def test_external_ids_merge_spellings_and_saved_id_resolves(library):
    spellings = [("水", "河", MBID, ""), ("Mizu", "Kawa", MBID, "QZABC2600001")]
    library.load({"a.csv": format_csv("artist title mbid isrc", *spellings)})
    assert library.fetch_playlists() == [(1, "a", ["河", "河"])]
    library.load(
        {
            "b.csv": format_csv(
                "uri artist title isrc", (build_uri(1), "Water", "River", "QZABC2600001")
            )
        }
    )
    library.load({"c.txt": "水 - 河"})
    assert {title for _, _, songs in library.fetch_playlists() for title in songs} == {"River"}
    target = "select target.uri from tracks join tracks target"
    target += " on coalesce(tracks.merged_into, tracks.track_id) = target.track_id"
    assert library.fetch_column(f"{target} where tracks.track_id = 1") == [build_uri(1)]


def test_explicit_flag_is_per_recording(library):
    with_ids = [(build_uri(1), "Rap", "Song", "true"), (build_uri(2), "Rap", "Two (Explicit)", "")]
    by_name = [("Rap", title, "false") for title in ("Song", "Song (Clean)", "Come Clean")]
    library.load({"a.csv": format_csv("uri artist title explicit", *with_ids)})
    library.load(
        {"b.csv": format_csv("artist title explicit", *by_name), "c.txt": "Rap - Three [Clean]"}
    )
    assert dict(library.fetch_rows("select title, explicit from tracks")) == {
        "Song": True,
        "Two (Explicit)": True,
        "Song (Clean)": False,
        "Come Clean": False,
        "Three [Clean]": False,
    }


def test_song_key_keeps_film_name_and_normalizes_width(library):
    titles = ['Main Theme (From "Reef")', 'Main Theme - From "Dune Sea"', 'Main Theme from "Reef"']
    titles += ["ＬＯＶＥ ２", "Love 2", 'Love 2 (From "Reef")']
    library.load({"a.csv": format_csv("artist title", *(("Kit", title) for title in titles))})
    assert library.fetch_column("select track_id from playlist_tracks order by position") == [
        *(1, 2, 1),
        *(3, 3, 3),
    ]


def test_album_playlist_is_detected_by_contents(library):
    album, artist = range(0, 140, 14), range(0, 70, 7)
    playlists = [
        build_playlist(0, album),
        build_playlist(1, [*album, 1]),
        build_playlist(2, artist),
        build_playlist(3, [1, 1]),
    ]
    library.load({"slice.json": format_mpd_slice(*playlists)})
    kinds = library.fetch_column("select kind from playlists order by playlist_id")
    assert kinds == ["album", "album", "album", "playlist"]


def test_service_metadata_fills_nulls_and_retains_no_track(library):
    other_mbid = MBID.replace("0", "1")
    library.load(
        {
            "a.csv": format_csv(
                "artist title year mbid", ("Kit", "One", 1999, MBID), ("Kit", "Two", "", other_mbid)
            ),
            "b.csv": f"id,energy\n{build_spotify_id(2)},0.5",
        }
    )
    rows = {"lookup": ["all"] * 2, "identifier": [MBID, other_mbid]}
    rows |= {"year": [2001, 2002], "uri": [build_uri(1), build_uri(2)]}
    rows |= {"isrcs": [["QZABC2600001"], None], "artist_genres": [["folk"], None]}
    with write_catalog(library.db) as connection:
        add_metadata(connection, "service", pa.table(rows))
        add_metadata(connection, "service", pa.table(rows))
    library.run_checks()
    query = "select uri, title, year, isrc from tracks where merged_into is null order by uri"
    assert library.fetch_rows(query) == [
        (build_uri(1), "One", 1999, "QZABC2600001"),
        (build_uri(2), "Two", 2002, None),
    ]
    assert library.fetch_column("select genres from artists") == [["folk"]]
    remove_sources(library.db, ["*.csv"])
    assert library.fetch_rows("from tracks") == library.fetch_rows("from source_tracks") == []
