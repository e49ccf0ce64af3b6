"""The bounds on size, rate and queue, the catalog swap, and the shutdown."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from playrec_db.server.errors import ApiError
from playrec_db.server.limits import MAX_BODY_BYTES, MAX_JSON_DEPTH, RateLimiter
from tests.fakes import Song
from tests.server.process import TIMEOUT_SECONDS, start_server

JSON = "application/json"


@pytest.mark.parametrize(
    ("body", "content_type", "status", "message"),
    [
        (b" " * (MAX_BODY_BYTES + 1), JSON, 413, "at most"),
        (iter([b" " * MAX_BODY_BYTES, b"{}"]), JSON, 413, "at most"),
        (b"[" * (MAX_JSON_DEPTH + 1) + b"]" * (MAX_JSON_DEPTH + 1), JSON, 400, "nest"),
        (b"[" * 100_000, JSON, 400, "nest"),
        (b'{"adventure": NaN}', JSON, 400, "must be JSON"),
        (b'{"seeds": "\\ud800"}', JSON, 400, "must be JSON"),
        (b'{"seeds": "\xff"}', JSON, 400, "must be JSON"),
        (b'{"seeds": "Toto"}', "text/plain", 415, JSON),
    ],
    ids=["large", "chunked", "deep", "very deep", "nan", "surrogate", "latin-1", "text"],
)
def test_invalid_body_is_rejected(server, body, content_type, status, message):
    headers = {"Content-Type": content_type}
    response = server.request("POST", "/api/recommend", data=body, headers=headers)
    assert response.status_code == status and message in response.json()["error"]["message"]


def test_rate_limit_is_per_client_and_expires():
    limiter = RateLimiter(1)
    limiter.count_request("first", 0)
    limiter.count_request("second", 1)
    with pytest.raises(ApiError) as failure:
        limiter.count_request("first", 15)
    assert failure.value.headers == {"Retry-After": "45"}
    limiter.count_request("first", 60)


def test_overload_is_rejected_and_sigterm_drains(demo_catalog, tmp_path, services):
    link = services.deezer.add_playlist("Mix", [Song("Toto", "Africa")])
    services.deezer.delay_seconds = 2
    with (
        start_server(demo_catalog, tmp_path, http_queue_size=1, http_rate_limit=3) as server,
        ThreadPoolExecutor() as threads,
    ):
        slow_request = threads.submit(server.post, "/api/recommend", seeds=link)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not services.deezer.requests:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        paths = ("/api/search", "/api/health", "/api/health")
        responses = [server.get(path, text="toto") for path in paths]
        assert [response.status_code for response in responses] == [503, 200, 429]
        assert all(int(response.headers["Retry-After"]) > 0 for response in responses[::2])
        server.process.terminate()
        assert len(slow_request.result().json()["tracks"]) == 10
        assert server.process.wait(TIMEOUT_SECONDS) == 0
    assert "Traceback" not in server.log_path.read_text()


def test_catalog_swap_fails_no_request(demo_catalog, scenes_catalog, scenes, demo, tmp_path):
    catalog_path = shutil.copyfile(demo_catalog, tmp_path / "catalog.duckdb")
    next_path = tmp_path / "next.duckdb"
    [[song]] = scenes.recommend_each([[]], n=1)
    seeds, stop_event = [str(song), "Toto - Africa"], Event()

    def get_understood():
        return server.post("/api/recommend", seeds=seeds).json().get("understood")

    def send_requests():
        results = set()
        while not stop_event.is_set():
            results.add(get_understood())
        return results | {get_understood()}

    with start_server(catalog_path, tmp_path) as server, ThreadPoolExecutor() as threads:
        before, after = (catalog.recommend(seeds).understood for catalog in (demo, scenes))
        assert get_understood() == before != after
        clients = [threads.submit(send_requests) for _ in range(4)]
        try:
            shutil.copyfile(scenes_catalog, next_path).replace(catalog_path)
            server.wait_for_log("Loaded the new catalog")
        finally:
            stop_event.set()
        assert all(client.result() - {before} == {after} for client in clients)

        next_path.write_text("not a catalog")
        next_path.replace(catalog_path)
        server.wait_for_log("The catalog cannot be read")
        for response in (server.get("/api/search", text="toto"), server.get("/api/health")):
            assert response.status_code == 503 and str(tmp_path) not in response.text
        shutil.copyfile(demo_catalog, next_path).replace(catalog_path)
        assert get_understood() == before
