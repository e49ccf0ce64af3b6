import hashlib
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import playrec_db
from tests.fakes import run_fake_services
from tests.scenes import write_playlists

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The cached demo catalog is rebuilt when any of these changes.
SOURCE_PATTERNS = (
    "constraints.txt",
    "migrations/**/*.sql",
    "sql/**/*.sql",
    "playrec_db/**/*.py",
    "playrec_db/**/*.toml",
)

# Too few playlists for a ranker, so that training is quick.
EXPORT_QUERY = """
copy (
    select 'mix ' || playlist_id as playlist_id, playlists.name as playlist_name, position,
        artist, title, energy, danceability, valence, acousticness, speechiness, tempo
    from playlists
    inner join playlist_tracks using (playlist_id)
    inner join track_details using (track_id)
    inner join audio_features using (track_id)
    where playlist_id % 4 = 0
    order by all
) to '{}'
"""


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str


def pytest_collection_modifyitems(items):
    """Start the longest test first, so that the other workers do not idle at the end."""
    items.sort(key=lambda item: item.path.name != "test_wheel.py")


@pytest.fixture(autouse=True)
def services(tmp_path_factory):
    """Loopback stand-ins, so that no test reaches a real host or a developer's token."""
    with run_fake_services(tmp_path_factory.mktemp("services")) as running:
        yield running


@pytest.fixture(scope="session")
def demo_catalog(pytestconfig, tmp_path_factory):
    """The trained demo catalog, shared by all tests: copy it to change it.

    It is kept in pytest's cache until any source file changes.
    """
    from playrec_db.demo.build import build_demo

    files = sorted(
        file for pattern in SOURCE_PATTERNS for file in pytestconfig.rootpath.glob(pattern)
    )
    code = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
    cache = pytestconfig.cache.mkdir("demo")
    catalog = cache / code / "demo.duckdb"
    with FileLock(cache / "building"):
        if not catalog.exists():
            draft = tmp_path_factory.mktemp("demo") / catalog.name
            build_demo(draft)
            for stale in cache.glob("*/"):
                shutil.rmtree(stale)
            catalog.parent.mkdir()
            shutil.move(draft, catalog)
    built = catalog.stat().st_mtime_ns
    yield catalog
    assert catalog.stat().st_mtime_ns == built, "a test changed the shared demo catalog"


@pytest.fixture(scope="session")
def sample_data():
    """A directory of real data, which may not be redistributed; see docs/development.md."""
    directory = os.environ.get("PLAYREC_SAMPLE_DATA")
    if not directory or not Path(directory).is_dir():
        pytest.skip("PLAYREC_SAMPLE_DATA does not name a directory of real data")
    return Path(directory)


@pytest.fixture
def playrec(capsys, monkeypatch):
    """Run the command line in this process: `playrec("mood", "party", db=path).out`."""
    from playrec_db.cli.main import main

    # So that a developer's own catalog is never the default, and tables are not wrapped.
    monkeypatch.delenv("PLAYREC_DB", raising=False)
    monkeypatch.setenv("COLUMNS", "200")

    def run(*words, db=None):
        capsys.readouterr()
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
            patch.setattr(sys, "argv", ["playrec", *map(str, words)])
            if db is not None:
                patch.setenv("PLAYREC_DB", str(db))
            main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def scenes_catalog(tmp_path_factory):
    directory = tmp_path_factory.mktemp("scenes")
    playrec_db.load(directory / "scenes.duckdb", [write_playlists(directory / "scenes.csv")])
    playrec_db.train(directory / "scenes.duckdb")
    return directory / "scenes.duckdb"


@pytest.fixture(scope="session")
def scenes(scenes_catalog):
    with playrec_db.open(scenes_catalog) as catalog:
        yield catalog


@pytest.fixture(scope="session")
def demo(demo_catalog):
    with playrec_db.open(demo_catalog) as catalog:
        yield catalog


@pytest.fixture(scope="session")
def catalog(demo):
    """The catalog under test: the demo, unless a module overrides this fixture."""
    return demo


@pytest.fixture(scope="session")
def exports(demo, tmp_path_factory):
    directory = tmp_path_factory.mktemp("exports")
    demo.sql(EXPORT_QUERY.format(directory / "playlists.csv"))
    return directory


@pytest.fixture
def notebook(exports, tmp_path, monkeypatch):
    """A working directory with the files that the docs' examples name."""
    shutil.copytree(exports, tmp_path / "exports")
    (tmp_path / "my-playlist.csv").write_text("artist,title\nToto,Africa\nFleetwood Mac,Dreams\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path
