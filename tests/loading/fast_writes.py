"""Autouse fixtures that shorten each write. tests/storage tests the writer without them."""

from contextlib import contextmanager

import duckdb
import pytest

from playrec_db.storage import writer
from playrec_db.storage.version import REVISIONS


def has_current_revision(connection):
    try:
        return connection.execute("from playrec_version").fetchall() == [(REVISIONS[-1],)]
    except duckdb.CatalogException:
        return False


@pytest.fixture(autouse=True)
def macro_reuse(monkeypatch):
    """Skip reinstalling the macros of an untrained catalog that this code has written."""
    install, install_macros = writer.install, writer.install_macros
    has_macros = False

    def install_if_missing(connection, *directories):
        nonlocal has_macros
        has_macros = has_current_revision(connection)
        if not has_macros:
            install(connection, *directories)

    def install_macros_if_needed(connection):
        if not has_macros or writer.is_trained(connection):
            install_macros(connection)

    monkeypatch.setattr(writer, "install", install_if_missing)
    monkeypatch.setattr(writer, "install_macros", install_macros_if_needed)


@pytest.fixture(autouse=True)
def single_thread(monkeypatch):
    """Write with one DuckDB thread, which is faster on tables of a few rows."""
    connect = writer.connect_writable

    @contextmanager
    def connect_with_one_thread(draft_path):
        with connect(draft_path) as connection:
            yield connection.execute("set threads = 1")

    monkeypatch.setattr(writer, "connect_writable", connect_with_one_thread)
