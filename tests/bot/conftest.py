import csv
import logging
import os
import uuid
from contextlib import ExitStack, nullcontext
from functools import cache

import pytest
from sqlalchemy import NullPool, create_engine, make_url

from playrec_db.catalog import Catalog
from playrec_db.loading import load
from playrec_db.training.pipeline import train
from tests.bot.chat import open_chat
from tests.fakes import Song


@pytest.fixture(params=["sqlite", "postgresql"])
def store_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/memory.sqlite"
        return
    if not (server := os.environ.get("PLAYREC_TEST_POSTGRES")):
        pytest.skip("PLAYREC_TEST_POSTGRES does not hold a PostgreSQL URL")
    url = make_url(server).set(drivername="postgresql+psycopg")
    engine = create_engine(url, isolation_level="autocommit", poolclass=NullPool)
    schema = f"test_{uuid.uuid4().hex}"
    with engine.connect() as connection:
        connection.exec_driver_sql(f"create schema {schema}")
        url = url.update_query_dict({"options": f"-csearch_path={schema}"})
        yield url.render_as_string(hide_password=False)
        connection.exec_driver_sql(f"drop schema {schema} cascade")


@pytest.fixture(autouse=True)
def no_logged_errors(caplog):
    """Fail on a logged error, since the bot catches exceptions and keeps running."""
    yield
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not errors, "\n".join(map(caplog.handler.format, errors))


@pytest.fixture(scope="module")
def open_shared_catalog():
    """Opens each path once per module, so that its models are loaded once."""
    with ExitStack() as stack:
        yield cache(lambda path: stack.enter_context(Catalog(path)))


@pytest.fixture(autouse=True)
def shared_catalogs(open_shared_catalog, monkeypatch):
    """Makes the bots reuse the two read-only catalogs. A test's own copy is opened as usual."""

    def open_catalog(path):
        is_shared = path.name in ("demo.duckdb", "detailed.duckdb")
        return nullcontext(open_shared_catalog(path)) if is_shared else Catalog(path)

    monkeypatch.setattr("bot.run.Catalog", open_catalog)


@pytest.fixture
def start_chat(demo_catalog, services, tmp_path, monkeypatch):
    """`async with start_chat(**settings) as chat`"""
    # simcord would wait out the keep-alive timer of every pooled connection.
    monkeypatch.setattr("aiohttp.client_proto.ResponseHandler.should_close", True)
    services.set_environment(memory_url=f"sqlite:///{tmp_path}/chat.sqlite")
    return lambda catalog=demo_catalog, **settings: open_chat(catalog, **settings)


@pytest.fixture
async def chat(start_chat):
    async with start_chat() as chat:
        yield chat


@pytest.fixture(scope="session")
def detailed_catalog(tmp_path_factory):
    """Has ids, unlike the demo. Song N is from 1970 + N, and explicit if N is odd."""
    directory = tmp_path_factory.mktemp("detailed")
    with (directory / "playlists.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(
            ["playlist_name", "track_uri", "artist", "title", "year", "explicit", "mbid"]
        )
        for start in range(40):
            for number in ((start + step) % 40 for step in range(15)):
                song = Song(f"Artist {number}", f"Song {number}")
                row = [song.uri, song.artist, song.title, 1970 + number, number % 2 == 1, song.mbid]
                table.writerow([f"mix {start}", *row])
    load(directory / "detailed.duckdb", [directory / "playlists.csv"])
    train(directory / "detailed.duckdb")
    return directory / "detailed.duckdb"
