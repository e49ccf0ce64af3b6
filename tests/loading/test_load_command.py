"""The commands `playrec load` and `playrec sources`."""

import gzip
import json
import zipfile

import pytest

from playrec_db import load
from playrec_db.storage.writer import write_catalog
from tests.loading.builders import build_playlist, build_uri, format_export, format_mpd_slice

SLICE = format_mpd_slice(build_playlist(0, [1, 2]), build_playlist(1, [2, 3]))


def test_reloading_renamed_or_compressed_file_writes_nothing(library, playrec):
    first = playrec("load", library.write_file("slice.json", SLICE), db=library.db)
    assert "playrec train" in first.out
    file_state = library.get_file_state()
    library.write_file("again/copy.json.gz", gzip.compress(SLICE.encode()))
    with zipfile.ZipFile(library.directory / "again/mpd.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/slice.json", SLICE)
        archive.writestr("README.md", "# Playlists\nA data set - with a licence.\nRead it.\nNow.")
        archive.writestr("history.json", '[{"artistName": "A", "trackName": "B", "msPlayed": 9}]')
        archive.writestr("__MACOSX/._slice.json", b"\0\5")
    second = playrec("load", library.directory / "again" / "*", library.db.parent, db=library.db)
    assert second.out.splitlines() == [
        "Passed over 2 files with nothing that playrec reads (load one alone to see why): "
        "README.md, history.json",
        "Nothing new: the catalog already has all of this.",
    ]
    assert library.get_file_state() == file_state


def test_invalid_slice_aborts_load_unless_skip_bad(library, playrec):
    library.write_file("mpd/a.json", SLICE)
    library.write_file(
        "mpd/b.json", format_mpd_slice(build_playlist(2, [7]), build_playlist(3, [8]))[:-40]
    )
    library.write_file("mpd/c.json", format_mpd_slice(build_playlist(4, [7, 1])))
    file_state = library.get_file_state()
    failure = playrec("load", library.directory / "mpd", db=library.db)
    assert (failure.code, library.get_file_state(), library.list_extra_files()) == (
        1,
        file_state,
        set(),
    )
    assert "b.json is damaged" in failure.err and "--skip-bad" in failure.err
    assert "b.json" in playrec("load", library.directory / "mpd", "--skip-bad", db=library.db).out
    assert library.fetch_playlists()[2:] == [(3, "List 4", ["Song 7", "Song 1"])]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (format_mpd_slice(build_playlist(0, [1], num_holdouts=9)), [], "playrec challenge"),
        (format_export([1]), ["--map", "colour=Track Name"], "no field 'colour'"),
        (format_export([1]), ["--map", "title=Lied"], "No file has a column 'Lied'"),
        (format_export([1]), ["--map", "title"], "FIELD=COLUMN"),
        (format_export([1]), ["missing.csv"], "no file at missing.csv"),
    ],
    ids=["challenge", "field", "column", "pair", "missing"],
)
def test_user_error_prints_one_line_and_creates_no_catalog(
    library, playrec, content, options, message
):
    library.db.unlink()
    outcome = playrec("load", library.write_file("file", content), *options, db=library.db)
    assert (outcome.code, library.db.exists(), outcome.err.count("\n")) == (1, False, 1)
    assert message in outcome.err


def test_sources_command_lists_inspects_and_removes(library, playrec):
    def list_sources(*arguments):
        return json.loads(playrec("sources", *arguments, "--format", "json", db=library.db).out)

    table = f"Lied,artist,energy\nEins,Ana,0.5\nZwei,Ana,7\n,Bo,0.5\n{'Drei'},Ana,0.1"
    files = library.write_file("de.csv", table), library.write_file("slice.json", SLICE)
    summary = playrec("load", *files, "--map", "title=Lied", db=library.db).out
    assert "1 energy value: outside 0 to 1" in summary
    assert [(row["name"], row["entries"], row["rejected"]) for row in list_sources()] == [
        ("de.csv", 0, 2),
        ("slice.json", 4, 0),
    ]
    assert [(row["place"], row["field"], row["content"]) for row in list_sources("rejected")] == [
        ("line 3", "energy", "7"),
        ("line 4", None, ", Bo, 0.5"),
    ]
    assert "no source 'nope'" in playrec("sources", "remove", "nope", db=library.db).err
    assert playrec("sources", "remove", "*.csv", db=library.db).code == 0
    library.run_checks()
    assert library.fetch_column("select uri from tracks") == [
        build_uri(1),
        build_uri(2),
        build_uri(3),
    ]
    assert list_sources("rejected") == library.fetch_rows("from audio_features") == []


def test_load_keeps_recommendations_until_next_training(library, playrec, demo_catalog):
    def run_requests():
        commands = (["recommend", "Toto - Africa"], ["mood", "party"], ["similar", "Toto - Africa"])
        return [playrec(*arguments, "--format", "json", db=library.db) for arguments in commands]

    library.copy_from(demo_catalog)
    with write_catalog(library.db) as connection:
        connection.execute("update sources set is_demo = false")
    before = run_requests()
    assert [outcome.code for outcome in before] == [0, 0, 0]
    # The demo's Africa is folded into the track with this id.
    library.load({"features.csv": f"id,energy\n{build_uri(1)},0.1"})
    library.load({"a.csv": f"uri,artist,title\n{build_uri(1)},Toto,Africa", "slice.json": SLICE})
    assert run_requests() == before


def test_summary_lists_encodings_and_unused_columns(library, playrec):
    path = library.write_file("mix.csv", "artist,title,Mood Ring\nŽivá,Řeka,blue".encode("cp1250"))
    playrec("load", path, "--encoding", "cp1252", db=library.db)
    summary = playrec("load", path, "--encoding", "cp1250", db=library.db).out
    assert "Read as cp1250" in summary and "Mood Ring" in summary
    assert library.fetch_column("select title from tracks") == ["Řeka"]


def test_load_accepts_single_string_path(library):
    summary = load(str(library.db), str(library.write_file("mix.csv", format_export([1]))))
    assert str(summary).startswith("Loaded 1 file.")


def test_real_files_of_every_format_load(library, playrec, sample_data):
    outcome = playrec("load", sample_data / "shapes", "--skip-bad", db=library.db)
    assert "broken-download.json is damaged" in outcome.out
    library.run_checks()
    assert library.fetch_rows("select count(*), sum(num_tracks) from playlists") == [(580, 38_618)]
    assert library.fetch_rows("select count(*), count(field) from rejected_rows") == [(585, 0)]
