import pytest

from playrec_db.sources.http import batching
from playrec_db.sources.http.client import TransientError

KEYS = [f"key{index}" for index in range(1000)]


async def fetch_all(should_fail):
    """Return the value or None of each yielded key, and the size of each request."""
    values, batch_sizes = [], []

    async def fetch_batch(batch):
        batch_sizes.append(len(batch))
        if should_fail(batch, len(batch_sizes)):
            raise TransientError("timeout")
        return {key: key.upper() for key in batch}

    async for batch, result in batching.fetch_in_batches(fetch_batch, KEYS, 100):
        values += [(key, result.get(key)) for key in batch]
    return sorted(values), batch_sizes


async def test_outage_loses_no_key_and_batch_size_recovers():
    values, batch_sizes = await fetch_all(lambda batch, request_count: request_count <= 8)
    assert values == [(key, key.upper()) for key in sorted(KEYS)]
    assert batch_sizes[:8] == [100, 50, 25, 12, 6, 3, 1, 1]
    assert max(batch_sizes[8:]) > 10


@pytest.mark.parametrize("bad_keys", [{"key0"}, {"key0", "key1"}, {"key40", "key700"}])
async def test_keys_that_always_fail_block_no_other(bad_keys):
    values, _ = await fetch_all(lambda batch, request_count: bad_keys.intersection(batch))
    assert values == [(key, None if key in bad_keys else key.upper()) for key in sorted(KEYS)]


async def test_backoff_doubles_up_to_its_limit_and_then_the_error_is_raised(monkeypatch):
    delays = []

    async def record_delay(seconds):
        delays.append(seconds)

    monkeypatch.setattr(batching, "FIRST_BACKOFF_SECONDS", 1)
    monkeypatch.setattr(batching, "sleep", record_delay)
    with pytest.raises(TransientError):
        await fetch_all(lambda batch, request_count: True)
    assert delays == [1, 2, 4, 8, 16, 16, 16, 16]
