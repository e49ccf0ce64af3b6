import shutil

import duckdb
import pytest

from benchmarks.open_data.generate import generate_files
from benchmarks.open_data.server import build_environment, build_routes, build_storage_routes
from benchmarks.open_data.storage_host import SignedUrls
from tests.fakes.server import FakeServer
from tests.loading.fast_writes import macro_reuse, single_thread  # noqa: F401
from tests.loading.library import build_empty_catalog


class FakeOpenData(FakeServer):
    def __init__(self, directory, route_table):
        super().__init__()
        self.directory, self._route_table = directory, route_table

    def build_routes(self):
        return self._route_table


@pytest.fixture(autouse=True)
def zero_backoff(monkeypatch):
    monkeypatch.setattr("playrec_db.sources.http.downloads.FIRST_BACKOFF_SECONDS", 0)
    monkeypatch.setattr("playrec_db.sources.http.batching.FIRST_BACKOFF_SECONDS", 0)


@pytest.fixture(autouse=True)
def memory_limit(monkeypatch):
    """Restore PLAYREC_MEMORY_LIMIT after each test, since `setup` sets it for the process."""
    monkeypatch.setenv("PLAYREC_MEMORY_LIMIT", "")


@pytest.fixture(scope="session")
def generated_files(tmp_path_factory):
    directory = tmp_path_factory.mktemp("generated")
    generate_files(directory, scale=0.0005, days=3)
    return directory


@pytest.fixture
def empty_data_host(services, tmp_path, monkeypatch):
    """A fake host for all the open datasets, with no files."""
    directory, signed_urls = tmp_path / "host", SignedUrls()
    (directory / "incremental").mkdir(parents=True)
    storage = services.start(FakeOpenData(directory, build_storage_routes(directory, signed_urls)))
    signed_urls.origin = storage.url
    host = services.start(FakeOpenData(directory, build_routes(directory, signed_urls)))
    for name, value in build_environment(host.url).items():
        monkeypatch.setenv(name, value)
    return host


@pytest.fixture
def data_host(empty_data_host, generated_files):
    shutil.copytree(generated_files, empty_data_host.directory, dirs_exist_ok=True)
    return empty_data_host


@pytest.fixture
def db(tmp_path):
    return tmp_path / "home" / "music.duckdb"


@pytest.fixture
def empty_catalog(db):
    db.parent.mkdir(exist_ok=True)
    db.write_bytes(build_empty_catalog())


@pytest.fixture
def fetch_rows(db):
    def fetch_rows(query):
        with duckdb.connect(db, read_only=True) as catalog:
            return catalog.execute(query).fetchall()

    return fetch_rows
