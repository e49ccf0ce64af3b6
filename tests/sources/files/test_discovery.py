"""File discovery: unusual paths, symlinks, and unsupported files in directories and zips."""

import json
import os
import random
from contextlib import suppress

import pytest

from playrec_db.errors import PlayrecError
from playrec_db.sources.files import read_merged_playlist, read_playlists
from playrec_db.sources.files.discovery import find_documents
from tests.loading.builders import build_playlist, build_uri, format_export, format_mpd_slice
from tests.sources.files.samples import build_parquet, build_workbook, build_zip, parse_attachment

posix_only = pytest.mark.skipif(os.name == "nt", reason="Needs links, and bytes as names")
UNSUPPORTED_FILES = {
    "README": 'Columns:\n"user", "artist", "title"\nThe user, then the artist, then the title',
    "columns.txt": "Data\n\nartist,title\nBoth are text.\nEach is typed, or not.\nNo more.\nBye",
    "car.description": "For the car - updated weekly",
    "blurb.txt": "Songs for the car - kept up to date",
    "albums.csv": f"Album URI,Album Name\n{build_uri(1, 'album')},First",
    "Address.json": "List(Map(street -> ))",
    "settings.json": '{"theme": "dark", // or light\n}',
    "Searches.json": json.dumps([{"query": "one", "clicked": build_uri(1)}]),
    "Video.json": json.dumps([{"ts": "2024-01-01T10:00:00Z", "ms_played": 5, "track": None}]),
    "One.info.json": json.dumps({"title": "One", "artist": "Ana"}),
    "feed.xml": '<?xml version="1.0"?><rss/>',
    "cover.jpg": b"\xff\xd8\xff\xe0" + bytes(200),
    "notes.docx": build_zip({"[Content_Types].xml": "<x/>", "word/document.xml": "<x/>"}),
    "empty.csv": "",
}


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory


def discover_names(*paths, **options):
    return [document.file_name for document in find_documents(paths, **options)]


def test_unsupported_files_are_skipped_and_counted_in_directory_zip_and_attachment(tmp_path):
    files = UNSUPPORTED_FILES | {"License to Chill.txt": "Ana - One\nBo - Two"}
    write_files(tmp_path, {"all.zip": build_zip(files)})
    for seeds in (
        read_merged_playlist(write_files(tmp_path / "all", files)),
        read_merged_playlist(tmp_path / "all.zip"),
        parse_attachment(build_zip(files), "all.zip"),
    ):
        assert (seeds.title, len(seeds.tracks)) == ("License to Chill", 2)
        assert seeds.notes == (f"Passed over {len(UNSUPPORTED_FILES)} files with no playlist.",)


def test_corrupt_playlist_raises_instead_of_being_skipped(tmp_path):
    write_files(
        tmp_path,
        {"a.csv": format_export([1]), "b.json": format_mpd_slice(build_playlist(1, [1]))[:-9]},
    )
    with pytest.raises(PlayrecError, match=r"b\.json is damaged"):
        read_merged_playlist(tmp_path)


def test_only_catalog_and_its_auxiliary_files_are_excluded(tmp_path):
    names = ["music", "music.wal", "music.lock", "music.next/music", "music.csv", "music.old.csv"]
    write_files(tmp_path, dict.fromkeys(names, "x"))
    expected = ["music.csv", "music.old.csv"]
    assert discover_names(tmp_path, catalog_path=tmp_path / "music") == expected
    assert discover_names(tmp_path / "*", catalog_path=tmp_path / "music") == expected


@posix_only
def test_symlinks_are_followed_once_and_broken_ones_are_counted(tmp_path):
    write_files(tmp_path, {"here/a.csv": format_export([1]), "there/b.csv": format_export([2])})
    for link, target in {"linked": "../there", "back": ".", "loop": "loop"}.items():
        (tmp_path / "here" / link).symlink_to(target)
    seeds = read_merged_playlist(tmp_path / "here")
    assert (seeds.title, seeds.notes) == ("a, b", ("Passed over 1 file with no playlist.",))
    with pytest.raises(PlayrecError, match="loop"):
        read_merged_playlist(tmp_path / "here" / "loop")


@posix_only
@pytest.mark.parametrize(
    ("name", "title"),
    [("~x.csv", "~x"), ("why?[1].csv", "why?[1]"), ("caf\udce9.csv", "caf\ufffd")],
)
def test_file_name_with_special_characters_is_taken_literally(tmp_path, monkeypatch, name, title):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(PlayrecError, match="There is no file"):
        discover_names(name)
    try:
        write_files(tmp_path, {name: format_export([1])})
    except OSError:
        pytest.skip("This file system takes only UTF-8")
    assert [seeds.title for seeds in read_playlists(name)] == [title]


@pytest.mark.parametrize("path", ["x" * 5000, "a\0b"], ids=["long", "nul"])
def test_invalid_path_is_reported_as_missing(path):
    with pytest.raises(PlayrecError, match="There is no file"):
        discover_names(path)


ROWS = [{"playlist": "Gym", "artist": "Ana", "title": "Oné", "energy": 0.5}] * 3


@pytest.mark.parametrize(
    "valid_data",
    [build_zip({"é.csv": format_export([1, 2])}), build_workbook(songs=ROWS), build_parquet(ROWS)],
    ids=["zip", "xlsx", "parquet"],
)
def test_corrupted_binary_file_yields_tracks_or_playrec_error(valid_data):
    rng = random.Random(1)
    for _ in range(200):
        data = bytearray(valid_data)
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        with suppress(PlayrecError):
            assert parse_attachment(bytes(data), "file").tracks
