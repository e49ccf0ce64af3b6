import hashlib
import random

import pytest
from yarl import URL

from playrec_db.errors import PlayrecError
from playrec_db.sources.http.client import ServiceError
from playrec_db.sources.http.downloads import (
    MAX_ATTEMPTS,
    DownloadClient,
    RemoteFile,
    download_file,
    lock_directory,
)

DATA = random.Random(0).randbytes(10_000)
OTHER_DATA = random.Random(1).randbytes(10_000)


class StopError(Exception):
    pass


@pytest.fixture
def host(services):
    services.files.files["data"] = DATA
    return services.files


@pytest.fixture
def download(host, tmp_path):
    async def download(sha256=None, on_progress=lambda completed, total: None):
        remote = RemoteFile("The host", f"{host.url}/record/data", 1, sha256)
        await download_file(remote, tmp_path / "data", on_progress)
        assert [path.name for path in tmp_path.iterdir()] == ["data"]
        return (tmp_path / "data").read_bytes()

    return download


@pytest.fixture
async def interrupted(host, download):
    """An earlier run was stopped after 4,000 bytes."""

    def raise_stop(completed, total):
        raise StopError

    host.disconnect_after_bytes = 4000
    with pytest.raises(StopError):
        await download(on_progress=raise_stop)
    host.disconnect_after_bytes = None


@pytest.mark.parametrize("disconnects_with_reset", [False, True])
async def test_repeated_disconnects_transfer_each_byte_once(host, download, disconnects_with_reset):
    host.disconnect_after_bytes, host.disconnects_with_reset, progress_calls = (
        1000,
        disconnects_with_reset,
        [],
    )
    assert await download(on_progress=lambda *state: progress_calls.append(state)) == DATA
    assert host.start_offsets == list(range(0, 10_000, 1000))
    assert progress_calls == [(completed, 10_000) for completed in range(1000, 10_001, 1000)]
    [user_agent] = host.user_agents
    assert user_agent.startswith("playrec/")


async def test_download_resumes_from_the_original_url_with_a_new_token(services, host, download):
    host.disconnect_after_bytes = 4000
    assert await download() == DATA
    assert host.requests == ["/record/data", "/records/data"] * 3
    assert len(set(services.storage.requests)) == len(services.storage.requests) == 3


async def test_expired_token_is_replaced_up_to_the_attempt_limit(services, host, download):
    host.signed_urls.lifetime_seconds = 0
    with pytest.raises(PlayrecError, match="HTTP 403"):
        await download()
    assert len(services.storage.requests) == MAX_ATTEMPTS
    host.signed_urls.lifetime_seconds = 300
    services.storage.queue_response(403)
    assert await download() == DATA


async def test_refusal_by_the_original_host_is_not_retried(host, download):
    host.queue_response(403)
    with pytest.raises(PlayrecError, match="HTTP 403"):
        await download()
    assert len(host.requests) == 1


async def test_redirect_location_may_hold_unescaped_characters(host, download):
    host.files["my data"] = OTHER_DATA
    host.queue_response(302, headers={"Location": "../raw/my data"})
    assert await download() == OTHER_DATA


def test_redirect_from_https_is_followed_only_to_https_without_credentials():
    original_url = URL("https://files.example.test/data")
    host = DownloadClient(None, "The host", str(original_url))
    assert host.resolve_url(original_url, "https://cdn.example.test/a").host == "cdn.example.test"
    for location in ("http://cdn.example.test/a", "https://user:secret@cdn.example.test/a"):
        with pytest.raises(ServiceError, match="does not follow"):
            host.resolve_url(original_url, location)


async def test_interrupted_download_resumes(host, download, interrupted):
    assert await download() == DATA
    assert host.start_offsets == [0, 4000]


@pytest.mark.parametrize("supports_if_range", [True, False])
@pytest.mark.parametrize("new_content", [OTHER_DATA, OTHER_DATA[:100]], ids=["as long", "shorter"])
async def test_changed_file_restarts_download(
    host, download, interrupted, supports_if_range, new_content
):
    host.files["data"], host.supports_if_range = new_content, supports_if_range
    assert await download() == new_content


async def test_host_without_range_support_restarts_download(host, download, interrupted):
    host.supports_ranges = False
    assert await download() == DATA


async def test_resume_without_etag_requires_checksum(host, download):
    host.sends_etag, host.disconnect_after_bytes = False, 6000
    with pytest.raises(PlayrecError, match="broke off"):
        await download()
    assert set(host.start_offsets) == {0}
    assert await download(hashlib.sha256(DATA).hexdigest()) == DATA


async def test_corrupt_partial_file_is_downloaded_again(download, interrupted, tmp_path):
    (tmp_path / "data.part").write_bytes(OTHER_DATA[:4000])
    assert await download(hashlib.sha256(DATA).hexdigest()) == DATA


async def test_checksum_mismatch_leaves_no_file(download, tmp_path):
    with pytest.raises(PlayrecError, match="does not match its checksum"):
        await download(hashlib.sha256(OTHER_DATA).hexdigest())
    assert list(tmp_path.iterdir()) == []


async def test_transient_errors_are_retried_up_to_limit(host, download):
    host.queue_response(503, times=MAX_ATTEMPTS + 1)
    host.queue_response(429, headers={"Retry-After": "0"})
    with pytest.raises(PlayrecError, match="HTTP 503"):
        await download()
    assert await download() == DATA


async def test_long_retry_after_raises(host, download):
    host.queue_response(429, headers={"Retry-After": "3600"})
    with pytest.raises(PlayrecError, match="limiting requests"):
        await download()
    assert len(host.requests) == 1


def test_download_directory_is_locked(tmp_path):
    with lock_directory(tmp_path), pytest.raises(PlayrecError, match="Another playrec"):
        lock_directory(tmp_path).__enter__()
