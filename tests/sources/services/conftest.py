import pytest

from playrec_db.sources.services import LinkReader, LinkSettings, find_links


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr("playrec_db.sources.http.client.FIRST_BACKOFF_SECONDS", 0.001)


@pytest.fixture
async def reader(services):
    async with LinkReader(LinkSettings()) as reader:
        yield reader


@pytest.fixture
def read(services):
    """A function that reads a message's links as the bot does, with the current settings."""

    async def read(text):
        async with LinkReader(LinkSettings()) as reader:
            return await reader.read_all(find_links(text))

    return read
