import io
import zipfile

import duckdb
import pytest
from filelock import FileLock

from tests.fakes import build_spotify_id

TIDYTUESDAY = f"""\
track_id,track_name,track_artist,playlist_name,playlist_id,playlist_genre,energy,key
{build_spotify_id("a")},Africa,Toto,Yacht,{build_spotify_id("p")},rock,0.4,11
{build_spotify_id("b")},Dreams,Fleetwood Mac,Yacht,{build_spotify_id("p")},rock,0.5,0
""".encode()
NOWPLAYING = """\
"user_id", "artistname", "trackname", "playlistname"
"u1","Toto","Africa","Starred"
"u1","Toto","Rosanna","Starred"
"u2","Toto","Africa","Starred"
"""


@pytest.fixture
def db(services, tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("README.txt", "About this data set\n")
        members.writestr("spotify_dataset.csv", NOWPLAYING)
    services.files.files["spotify_playlists.zip"] = archive.getvalue()
    services.files.files["spotify_songs.csv"] = TIDYTUESDAY
    return tmp_path / "music.duckdb"


def count_rows(db):
    with duckdb.connect(db, read_only=True) as catalog:
        tables = "playlists", "tracks", "audio_features"
        return [len(catalog.table(table)) for table in tables]


@pytest.mark.usefixtures("empty_catalog")
def test_datasets_print_terms_and_merge(playrec, db):
    first = playrec("download", "tidytuesday", db=db)
    assert "TidyTuesday" in first.err
    assert "Spotify's developer terms" in first.err
    assert "playrec train" in first.out
    assert count_rows(db) == [1, 2, 2]

    second = playrec("download", "NowPlaying", db=db)
    assert "Pichl" in second.err
    assert "CC BY 4.0" in second.err
    assert count_rows(db) == [3, 3, 2]


@pytest.mark.usefixtures("empty_catalog")
def test_download_is_cached_when_load_fails(services, playrec, db):
    with FileLock(f"{db}.lock"):
        assert "Another playrec is writing" in playrec("download", "tidytuesday", db=db).err
    assert playrec("download", "tidytuesday", db=db).code == 0
    assert "Nothing new" in playrec("download", "tidytuesday", db=db).out
    assert len(services.files.requests) == 1


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        ("missing", "HTTP 404"),
        ("web page", "A web page"),
        ("too large", "over 50 MB"),
        ("another scheme", "another site"),
    ],
)
def test_failed_download_leaves_no_file(services, playrec, db, failure, reason):
    host = services.files
    match failure:
        case "missing":
            host.queue_response(404)
        case "web page":
            host.queue_response(200, headers={"Content-Type": "text/html"}, body=b"<p>Log in")
        case "too large":
            host.queue_response(200, body=bytes(51 << 20))
        case "another scheme":
            location = services.untrusted_host.url.replace("http", "ftp")
            host.queue_response(302, headers={"Location": location})
    outcome = playrec("download", "tidytuesday", db=db)
    assert outcome.code == 1
    assert reason in outcome.err
    assert list(db.parent.glob("downloads/tidytuesday*")) == services.untrusted_host.requests == []
    assert not db.exists()


@pytest.mark.usefixtures("empty_catalog")
def test_invalid_download_directory_is_reported(playrec, db):
    (db.parent / "downloads").write_text("a file in the way")
    assert "another directory with --to" in playrec("download", "tidytuesday", db=db).err
    assert playrec("download", "tidytuesday", "--to", db.parent / "other", db=db).code == 0
