import shutil
from datetime import date, timedelta

import duckdb
import pytest

from playrec_db.loading import load
from playrec_db.open_data.coverage import shortcomings

LAST_YEAR = date.today().year - 1


@pytest.fixture(scope="module")
def complete_catalog(tmp_path_factory):
    """5,000 playlists with titles, last year's songs and audio features."""
    directory = tmp_path_factory.mktemp("ample")
    rows = [
        f"List {number},Band {song},Song {song},{LAST_YEAR},0.5"
        for number in range(5000)
        for song in (number % 600, 600 + number // 600)
    ]
    (directory / "lists.csv").write_text("\n".join(["playlist,artist,title,year,energy", *rows]))
    load(directory / "ample.duckdb", [directory / "lists.csv"])
    return directory / "ample.duckdb"


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ("select 1", []),
        ("update playlists set num_tracks = 0 where name = 'List 7'", ["too small"]),
        ("update tracks set year = 2015", ["playrec download listenbrainz"]),
        ("update tracks set year = null; update playlists set modified_at = today()", []),
        (f"update sources set name = 'listenbrainz-{date.today() - timedelta(40)}'", ["update"]),
        (f"update sources set name = 'listenbrainz-{date.today() - timedelta(4)}'", []),
        ("update playlists set name = null", ["playrec download nowplaying"]),
        ("delete from audio_features", ["playrec download tidytuesday"]),
        (
            "insert into stored.track_identifiers select track_id, 'musicbrainz', 'x' from tracks",
            ["playrec enrich"],
        ),
    ],
)
def test_each_gap_reports_its_command(complete_catalog, tmp_path, change, advice):
    db = shutil.copy(complete_catalog, tmp_path / "music.duckdb")
    with duckdb.connect(db) as catalog:
        catalog.execute(change)
    messages = shortcomings(db)
    assert len(messages) == len(advice)
    assert all(expected in message for expected, message in zip(advice, messages, strict=True))


def test_train_and_doctor_print_shortcomings(playrec, tmp_path):
    db = tmp_path / "music.duckdb"
    (tmp_path / "party.txt").write_text("Toto - Africa\nToto - Rosanna\n")
    load(db, [tmp_path / "party.txt"])
    for output in (playrec("train", db=db).err, playrec("doctor", db=db).out):
        assert "too small" in output
        assert "too old" in output


def test_demo_catalog_suggests_setup(demo_catalog):
    [message] = shortcomings(demo_catalog)
    assert "playrec setup" in message
