"""The block cache starts small, and grows when a request runs out of memory."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import duckdb
import pytest

from playrec_db import Catalog
from playrec_db.storage import cache
from playrec_db.storage.queries import Queries


def test_request_exceeding_cache_limit_is_retried(demo_catalog, demo, monkeypatch):
    monkeypatch.setattr(cache, "_CACHED_BLOCKS", 100)
    with Catalog(demo_catalog) as catalog:
        assert catalog.recommend("Toto - Africa", n=300) == demo.recommend("Toto - Africa", n=300)


@pytest.mark.parametrize("blocks", [100, 300, 1000])
def test_concurrent_requests_exceeding_cache_limit_are_retried(
    demo_catalog, demo, monkeypatch, blocks
):
    monkeypatch.setattr(cache, "_CACHED_BLOCKS", blocks)
    expected = demo.recommend("Toto - Africa", method="clusters")
    with Catalog(demo_catalog) as catalog, ThreadPoolExecutor(12) as threads:
        run_query = partial(catalog.recommend, method="clusters")
        assert list(threads.map(run_query, ["Toto - Africa"] * 12)) == [expected] * 12


@pytest.mark.skipif(
    not duckdb.__version__.startswith("1."),
    reason="on DuckDB 2, unread results do not make the next statement run out of memory",
)
@pytest.mark.parametrize(
    "run_query",
    [
        lambda queries: queries.fetch_rows("queries/serve/models"),
        lambda queries: queries.cursor().execute("from models").fetchall(),
    ],
)
def test_new_thread_succeeds_when_memory_is_exhausted(run_query, monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "_CACHED_BLOCKS", 8)
    connection = duckdb.connect(tmp_path / "small.duckdb", config={"threads": 1})
    connection.execute("create view models as select 'als' as name, '{}' as settings")
    queries = Queries(connection, cache.BlockCache(connection))
    unread = []
    with suppress(duckdb.OutOfMemoryException):
        while True:
            unread.append(connection.cursor().execute("select 1"))
    with pytest.raises(duckdb.OutOfMemoryException):
        connection.cursor().execute("set enable_progress_bar = false")
    assert run_query(queries) == [("als", "{}")]
