"""One-artist playlists and default titles, of which `nowplaying` has many."""

import csv

import duckdb
import pytest

from playrec_db.loading import load
from playrec_db.storage.sql import install


def build_tracks(artist, count):
    return [(artist, f"{artist} tune {index}") for index in range(count)]


@pytest.mark.usefixtures("empty_catalog")
def test_one_artist_playlists_are_albums(db, fetch_rows, tmp_path):
    solo, guest = build_tracks("Kit", 6), ("Lou", "Duet (feat. Kit)")
    expected_kinds = {
        "All by one artist": (solo, "album"),
        "Four by one artist": (solo[:4], "album"),
        "Kit – A Single": (solo[:2], "album"),
        "Just begun": (solo[:3], "playlist"),
        "Opens with a guest spot": ([guest, *solo], "album"),
        "Kit – Live With Friends": ([*solo, *build_tracks("Lou", 3)], "album"),
        "Mostly one artist": ([*solo, *build_tracks("Lou", 1)], "playlist"),
        "Summer – second half": ([*solo[:2], *build_tracks("Lou", 3)], "playlist"),
        "One track": (solo[:1], "playlist"),
    }
    with (tmp_path / "playlists.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["playlist", "artist", "title"])
        for name, (tracks, _) in expected_kinds.items():
            writer.writerows((name, *track) for track in tracks)
    load(db, [tmp_path / "playlists.csv"])
    assert dict(fetch_rows("select name, kind from playlists")) == {
        name: kind for name, (_, kind) in expected_kinds.items()
    }


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        (["Starred", "LIKED SONGS", "Liked_Songs", "Starred (2)", "My Playlist #12"], True),
        (["Titres likés", "Músicas curtidas", "Mi lista n.º 3", "Meine Playlist Nr. 4"], True),
        (["Любимые треки", "Мой плейлист № 2", "お気に入りの曲", "내 플레이리스트 #1"], True),
        (["Starry night", "Country favorites", "Playlist 1985", "90", "Radio", "🎄"], False),
    ],
)
def test_default_titles_are_recognised(titles, expected):
    with duckdb.connect() as connection:
        install(connection, "macros/names", "macros/index")
        results = connection.execute(
            "select title, internal.is_default_title(internal.fold_text(title)) "
            "from unnest(?) as titles (title)",
            [titles],
        ).fetchall()
    assert dict(results) == dict.fromkeys(titles, expected)
