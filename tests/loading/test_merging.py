"""Merging of sources, in any load order."""

from datetime import datetime

import pytest

from playrec_db.loading.removal import remove_sources
from tests.loading.builders import (
    build_playlist,
    build_spotify_id,
    build_titles,
    build_uri,
    format_export,
    format_mpd_slice,
)
from tests.loading.library import Library

DETAILS = """
    select tracks.uri, title, artists.uri, artists.name, albums.uri, albums.name,
        duration_ms, energy
    from tracks
    left join artists using (artist_id)
    left join albums using (album_id)
    left join audio_features using (track_id)
    where merged_into is null
    order by all
"""
ONE_SONG = {
    "full.json": format_mpd_slice(build_playlist(0, [1])),
    "reduced.json": format_mpd_slice(build_playlist(1, [1], full=False)),
    "features.csv": f"id,energy\n{build_spotify_id(1)},0.5",
    "names.txt": "ARTIST 1 - Song 1 (feat. Bo) - 2011 Remaster",
}


def test_slice_fields_are_stored(library):
    fields = {"collaborative": "false", "modified_at": 86400, "description": "Ours"}
    counts = {"num_followers": 5, "num_edits": 6, "num_albums": 7, "num_artists": 8}
    full_playlist = build_playlist(42, [3, 1, 3], duration_ms=9, **fields, **counts)
    full_playlist["tracks"].append(full_playlist["tracks"].pop(0))  # `pos` decides the order.
    library.load({"slice.json": format_mpd_slice(full_playlist)})
    other_fields = ("playlist", 1)
    assert library.fetch_rows(
        "select * exclude (source_id, source_position, owner) from playlists"
    ) == [
        (1, "42", "List 42", "Ours", False, datetime(1970, 1, 2), 5, 6, 3, 7, 8, 9, *other_fields)
    ]
    assert library.fetch_playlists() == [(1, "List 42", build_titles(3, 1, 3))]


@pytest.mark.parametrize(
    "loads",
    [
        [["names.txt", "features.csv", "reduced.json", "full.json"]],
        [["full.json"], ["reduced.json", "names.txt", "features.csv"]],
        [["names.txt"], ["reduced.json"], ["full.json", "features.csv"]],
        [["features.csv", "names.txt"], ["full.json", "reduced.json"]],
    ],
)
def test_song_merges_into_one_row_in_any_load_order(library, loads):
    for names in loads:
        library.load({name: ONE_SONG[name] for name in names})
    [(track, title, artist, name, *other_fields)] = library.fetch_rows(DETAILS)
    assert (track, title, artist, name) == (
        build_uri(1),
        "Song 1",
        build_uri(1, "artist"),
        "Artist 1",
    )
    assert other_fields == [build_uri(1, "album"), "Album 1", 180_001, 0.5]
    assert [songs for _, _, songs in library.fetch_playlists()] == [build_titles(1)] * 3


def test_blank_and_punctuation_names_are_handled(library):
    tracks = [
        {"track_uri": build_uri(1), "artist_name": " ", "track_name": "", "album_name": " "},
        {"artist_name": "!!!", "track_name": "?"},
        {"artist_name": "Ana", "track_name": " "},
    ]
    summary = library.load({"slice.json": format_mpd_slice({"tracks": tracks})})
    assert library.fetch_playlists() == [(1, None, [None, "?"])]
    assert [count for _, _, count in summary.rejected] == [1]


def test_ids_are_stable_and_never_reused(library):
    library.load({"a.txt": "Artist 1 - Song 1", "b.txt": "Bo - Gone"})
    remove_sources(library.db, ["b.txt"])
    library.load({"c.json": format_mpd_slice(build_playlist(0, [2, 1]))})
    assert library.fetch_rows("select track_id, uri, artist_id from tracks order by all") == [
        (1, build_uri(1), 1),
        (3, build_uri(2), 3),
    ]
    assert library.fetch_rows("select playlist_id, source_id from playlists") == [(1, 1), (3, 3)]


def test_name_matches_same_spelling_and_namesakes_stay_separate(library):
    library.load(
        {
            "ids.csv": "uri,title,artist,artist_uri\n"
            f"{build_uri(1)},One - Remastered,Ana,{build_uri(1, 'artist')}\n"
            f"{build_uri(2)},One,Ana,{build_uri(1, 'artist')}\n"
            f"{build_uri(3)},Two,Ana,{build_uri(2, 'artist')}\n",
            "names.txt": "Ana - One\nAna - 愛\nAna - 恋",
        }
    )
    assert library.fetch_playlists()[1] == (2, "names", ["One", "愛", "恋"])
    assert library.fetch_column("select count(*) from artists") == [2]


def test_known_artists_determine_comma_splits(library):
    library.load({"known.txt": "Now, Now - Thread\nAna - Duet"})
    library.load(
        {
            "plural.csv": 'title,artists\nOther,"Now, Now, Bo"\nNew,"Cy, Di"',
            "singular.csv": 'title,artist\nDuet,"Ana, Bo"\nSolo,"Ana, The Great"',
        }
    )
    assert library.fetch_rows(
        "select title, name from tracks join artists using (artist_id) order by track_id"
    ) == [
        ("Thread", "Now, Now"),
        ("Duet", "Ana"),
        ("Other", "Now, Now"),
        ("New", "Cy"),
        ("Solo", "Ana, The Great"),
    ]


def test_latest_non_null_value_wins_until_removed(library):
    header, columns = "id,energy,valence,year,genre\n", "select energy, valence, year, genres"
    query = f"{columns} from tracks left join audio_features using (track_id)"
    first = {"a.csv": f"{header}{build_uri(1)},0.1,0.2,1999,rock\n{build_uri(1)},0.1,0.2,1999,pop"}
    library.load(first)
    library.load({"b.csv": f"{header}{build_uri(1)},0.9,NA,,jazz"})
    assert not library.load(first).changed
    assert library.fetch_rows(query) == [(0.9, 0.2, 1999, ["jazz", "pop", "rock"])]
    remove_sources(library.db, ["2"])
    assert library.fetch_rows(query) == [(0.1, 0.2, 1999, ["pop", "rock"])]


def test_playlist_ids_of_different_sources_do_not_collide(library):
    table = "playlist_id,artist,title\n0,Ana,{}\n"
    library.load(
        {"a.csv": table.format("One"), "s.json": format_mpd_slice(build_playlist(0, [1, 2]))}
    )
    library.load(
        {"b.csv": table.format("Two"), "t.json": format_mpd_slice(build_playlist(0, [3, 4]))}
    )
    assert [songs for _, _, songs in library.fetch_playlists()] == [
        ["One"],
        build_titles(1, 2),
        ["Two"],
        build_titles(3, 4),
    ]


def test_parallel_load_equals_serial_load(library, tmp_path, monkeypatch):
    files = {
        f"{number}.json": format_mpd_slice(
            build_playlist(number, range(number, number + 9), full=number % 2)
        )
        for number in range(6)
    }
    files["2.json"] = format_mpd_slice(build_playlist(2, range(2, 11)), {"tracks": [7]})
    files["huge.csv"] = format_export(range(400))
    (tmp_path / "other").mkdir()
    parallel = Library(tmp_path / "other")
    library.load(files, skip_bad=True)
    monkeypatch.setattr("playrec_db.loading.reading._MIN_PARALLEL_BYTES", 0)
    assert len(parallel.load(files, skip_bad=True).skipped) == 1
    assert library.fetch_playlists()[2] == (3, "List 3", build_titles(*range(3, 12)))
    for table in ("tracks", "artists", "albums", "playlists", "playlist_tracks"):
        assert parallel.fetch_rows(f"from {table} order by all") == library.fetch_rows(
            f"from {table} order by all"
        )
