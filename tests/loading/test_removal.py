"""Removing or rereading a source reverts its rows, and keeps those of other sources."""

import pytest

from playrec_db.errors import PlayrecError
from playrec_db.loading.removal import remove_sources
from playrec_db.storage.writer import write_catalog
from tests.loading.builders import build_titles, build_uri, format_export

NAMES = "Ash - Dawn\nBox - Noon\nYew - Dusk"
SONGS = ["Dawn", "Noon", "Dusk"]


def format_isrc_table(*rows):
    return "artist,title,isrc\n" + "".join(f"{row},QZABC2600001\n" for row in rows)


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": format_isrc_table("Ash,Dawn", "Box,Noon")},
        {f"{row}.csv": format_isrc_table(row) for row in ("Ash,Dawn", "Box,Noon", "Yew,Dusk")},
    ],
)
def test_different_songs_with_one_isrc_stay_separate(library, files):
    library.load({"mix.txt": NAMES} | files)
    assert library.fetch_playlists()[0] == (1, "mix", SONGS)


def test_removal_reverts_merge_and_restores_ids(library):
    library.load({"mix.txt": NAMES})
    before = library.fetch_rows("from tracks order by track_id")
    library.load({"a.csv": format_isrc_table("Ash,Dawn"), "b.csv": format_isrc_table("Box,Noon")})
    assert library.fetch_playlists()[0] == (1, "mix", ["Dawn", "Dawn", "Dusk"])
    remove_sources(library.db, ["*.csv"])
    assert library.fetch_playlists() == [(1, "mix", SONGS)]
    assert library.fetch_rows("from tracks order by track_id") == before


def test_removal_reverts_uri_title_and_album(library):
    table = "uri,artist,title,album\n{},ASH,Dawn - Remastered,{}"
    library.load({"mix.txt": NAMES})
    before = [
        library.fetch_rows(f"from {name} order by all") for name in ("tracks", "artists", "albums")
    ]
    library.load({"wrong.csv": table.format(build_uri(1), "Wrong")})
    remove_sources(library.db, ["wrong.csv"])
    after = [
        library.fetch_rows(f"from {name} order by all") for name in ("tracks", "artists", "albums")
    ]
    assert after == before
    library.load({"right.csv": table.format(build_uri(2), "Right")})
    assert library.fetch_column("select uri from tracks where track_id = 1") == [build_uri(2)]


def test_path_selects_among_sources_with_same_name(library):
    library.load({"ann/Liked.txt": NAMES, "bob/Liked.txt": "Elm - May", "cy/Liked.txt": "A - B"})
    with pytest.raises(PlayrecError, match=r"names several sources.* 1 \(.* 2 \(.* 3 \("):
        remove_sources(library.db, ["Liked.txt"])
    with pytest.raises(PlayrecError, match="not the path of a source"):
        remove_sources(library.db, ["di/Liked.txt"])
    remove_sources(library.db, ["ann/Liked.txt", str(library.directory / "cy/Liked.txt")])
    assert library.fetch_playlists() == [(2, "Liked", ["May"])]


def test_playlist_weight_survives_new_version_and_removal(library):
    library.load({"v1/mix.csv": format_export([1, 2, 3])})
    with write_catalog(library.db) as connection:
        connection.execute("update playlists set weight = 0")
    library.load({"v2/mix.csv": format_export([1, 2, 3, 4])})
    remove_sources(library.db, ["v2/mix.csv"])
    assert library.fetch_playlists() == [(1, "mix", build_titles(1, 2, 3))]
    assert library.fetch_column("select weight from playlists") == [0]


def test_file_is_reread_after_reader_version_changes(library):
    files = {"mix.txt": NAMES}
    library.load(files)
    with write_catalog(library.db) as connection:
        connection.execute("update sources set reader_version = 'earlier'")
        connection.execute("update stored.mentions set title = upper(title)")
        connection.execute("update tracks set title = upper(title)")
    assert library.load(files).reread == ["mix.txt"]
    assert library.fetch_playlists() == [(1, "mix", SONGS)]
    assert library.fetch_rows("select track_id from tracks order by all") == [(1,), (2,), (3,)]
    assert not library.load(files).changed
