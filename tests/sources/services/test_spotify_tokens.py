import asyncio
import json

import pytest

from playrec_db.errors import PlayrecError
from playrec_db.sources.services import LinkReader, LinkSettings, find_links
from tests.fakes import build_songs


@pytest.fixture
def link(services):
    return services.spotify.add_playlist("Mix", build_songs(3))


async def test_running_reader_sees_a_new_sign_in(services, reader, link):
    with pytest.raises(PlayrecError, match=r"not signed in .*`playrec spotify login`"):
        await reader.read_all(find_links(link))
    assert services.spotify.requests == []
    services.sign_in()
    assert (await reader.read_all(find_links(link))).title == "Mix"


@pytest.mark.parametrize("rotates", [True, False])
async def test_rejected_token_is_refreshed_each_time(services, read, link, rotates):
    services.accounts.rotates_refresh_tokens = rotates
    services.sign_in()
    for _ in range(3):
        services.accounts.access_tokens.clear()
        assert (await read(link)).title == "Mix"
    assert len(services.accounts.requests) == 3


async def test_many_requests_and_readers_share_one_refresh(services, reader, read, link):
    services.sign_in(days_ago=1)
    services.accounts.delay_seconds = 0.05
    same_reader = [reader.read_all(find_links(link)) for _ in range(10)]
    playlists = await asyncio.gather(*same_reader, read(link), read(link))
    assert {playlist.title for playlist in playlists} == {"Mix"}
    assert len(services.accounts.requests) == 1


async def test_timeout_during_refresh_keeps_the_new_token(services, link):
    services.sign_in(days_ago=1)
    services.accounts.delay_seconds = 0.3
    async with LinkReader(LinkSettings(link_timeout=0.1)) as reader:
        with pytest.raises(PlayrecError, match="took more than"):
            await reader.read_all(find_links(link))
    saved = json.loads(services.token_file.read_text())
    assert services.accounts.requests
    assert {saved["refresh_token"]} == services.accounts.refresh_tokens


async def test_expired_refresh_token_is_deleted(services, read, link):
    services.sign_in(days_ago=190)
    services.accounts.refresh_tokens.clear()
    for _ in range(2):
        with pytest.raises(PlayrecError, match=r"has ended.*`playrec spotify login`"):
            await read(link)
    assert len(services.accounts.requests) == 1
    assert "refresh-" not in services.token_file.read_text()


async def test_outage_does_not_drop_the_token(services, read, link):
    services.sign_in(days_ago=1)
    services.accounts.queue_response(503, times=3)
    with pytest.raises(PlayrecError, match="HTTP 503"):
        await read(link)
    assert (await read(link)).title == "Mix"


async def test_corrupt_token_file_error_omits_the_path(services, read, link):
    services.token_file.write_text('{"client_id": ')
    with pytest.raises(PlayrecError, match=r"unreadable .*`playrec spotify login`") as failure:
        await read(link)
    assert services.token_file.name not in str(failure.value)


@pytest.mark.parametrize("is_sign_in_expired", [True, False])
async def test_client_credentials_read_albums_but_not_playlists(
    services, read, link, is_sign_in_expired
):
    services.use_client_credentials()
    if is_sign_in_expired:
        services.sign_in(days_ago=190)
        services.accounts.refresh_tokens.clear()
    assert len((await read(services.spotify.add_album("Album", build_songs(4)))).tracks) == 4
    with pytest.raises(PlayrecError, match="`playrec spotify login`"):
        await read(link)


async def test_invalid_secret_error_omits_the_secret(services, read, link):
    services.set_environment(
        spotify_client_id=services.accounts.client_id, spotify_client_secret="hunter2"
    )
    with pytest.raises(PlayrecError, match="client id or secret") as failure:
        await read(link)
    assert "hunter2" not in str(failure.value) + repr(LinkSettings())
