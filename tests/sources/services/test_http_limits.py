import gzip
import shutil
import ssl
import subprocess
import sys
import traceback
from importlib.metadata import version

import pytest

from playrec_db.errors import PlayrecError
from playrec_db.sources.http.client import MAX_RESPONSE_BYTES
from playrec_db.sources.services import LinkSettings
from tests.fakes import Song, build_songs
from tests.fakes.deezer import FakeDeezer

SERVERS = "spotify accounts embed deezer short_links apple youtube lastfm listenbrainz"


@pytest.fixture(params=SERVERS.split())
def route(request, services):
    """A server, and a link whose reading begins with a request to it."""
    link = services.spotify.add_playlist("Mix", build_songs(3))
    services.use_keys()
    match request.param:
        case "apple":
            link = services.apple.add("album", "IV", build_songs(3))
        case "youtube":
            link = services.youtube.add_playlist("Mix", build_songs(3))
        case "lastfm" | "listenbrainz":
            link = getattr(services, request.param).add_user("listener", build_songs(3))
        case "spotify" | "accounts":
            services.sign_in(days_ago=1)
        case "embed":
            services.set_environment(spotify_embed=True)
        case "deezer":
            link = services.deezer.add_playlist("Mix", build_songs(3))
        case "short_links":
            link = services.short_links.add(link)
    return getattr(services, request.param), link


async def test_cross_origin_redirect_is_rejected(services, read, route):
    server, link = route
    server.queue_response(307, headers={"Location": f"{services.untrusted_host.url}/elsewhere"})
    with pytest.raises(PlayrecError, match="another site"):
        await read(link)
    assert services.untrusted_host.requests == []


async def test_cross_origin_next_page_is_rejected(services, read):
    services.sign_in()
    services.spotify.next_url = f"{services.untrusted_host.url}/page"
    services.deezer.queue_response(
        200, after=1, json={"data": [], "next": services.untrusted_host.url}
    )
    for service in (services.spotify, services.deezer):
        with pytest.raises(PlayrecError, match="another site"):
            await read(service.add_playlist("Mix", build_songs(60)))
    assert services.untrusted_host.requests == []


async def test_unsupported_link_is_not_fetched(services, read):
    with pytest.raises(PlayrecError, match="links can be read"):
        await read(f"{services.untrusted_host.url}/playlist/1")
    assert services.untrusted_host.requests == []


async def test_size_limit_applies_to_the_decompressed_body(read, route):
    server, link = route
    body = gzip.compress(b" " * (MAX_RESPONSE_BYTES + 1), compresslevel=1)
    server.queue_response(200, headers={"Content-Encoding": "gzip"}, body=body)
    with pytest.raises(PlayrecError, match="more than 8 MB"):
        await read(link)


async def test_malformed_response_raises_an_error_with_advice(read, route):
    server, link = route
    for body in (b"", b"[]", b"\xff", b'{"a":' * 100_000):
        server.requests.clear()
        server.queue_response(200, body=body)
        with pytest.raises(PlayrecError, match="; instead"):
            await read(link)
        assert server.requests


async def test_slow_service_times_out(services, read):
    services.set_environment(link_timeout=0.1)
    services.deezer.delay_seconds = 5
    with pytest.raises(PlayrecError, match=r"more than 0\.1 seconds"):
        await read(services.deezer.add_playlist("Mix", build_songs(3)))


async def test_same_origin_redirects_are_limited(services, read):
    services.deezer.queue_response(302, times=9, headers={"Location": "/again"})
    with pytest.raises(PlayrecError, match="too many times"):
        await read(services.deezer.add_playlist("Mix", build_songs(3)))


@pytest.mark.parametrize("name", ["link_timeout", "spotify_embed", "deezer_api_url"])
def test_invalid_setting_error_names_the_variable(services, name):
    services.set_environment(**{name: "invalid"})
    with pytest.raises(PlayrecError, match=f"PLAYREC_{name.upper()}"):
        LinkSettings()


def test_settings_are_read_from_a_utf8_dotenv_file(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("PLAYREC_LINK_MAX_TRACKS=7\nOTHER=1\n", encoding="utf-8-sig")
    assert LinkSettings().link_max_tracks == 7
    (tmp_path / ".env").write_text("PLAYREC_LINK_MAX_TRACKS=7\n", encoding="utf-16")
    with pytest.raises(PlayrecError, match="as UTF-8"):
        LinkSettings()


async def test_netrc_file_is_ignored(services, read, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login someone password hunter2\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    services.sign_in()
    assert (await read(services.spotify.add_playlist("Mix", build_songs(3)))).title == "Mix"


async def test_proxy_environment_variables_are_respected(services, read, monkeypatch):
    proxy = services.files
    proxy.queue_response(200, json={"title": "By proxy"})
    monkeypatch.setenv("http_proxy", proxy.url)
    link = services.deezer.add("track", "", [Song("Toto", "Direct")])
    assert (await read(link)).tracks[0].title == "Direct"
    monkeypatch.setenv("no_proxy", "")
    assert (await read(link)).tracks[0].title == "By proxy"


async def test_user_agent_includes_version_and_contact(services, read):
    services.set_environment(contact="operator@example.test")
    await read(services.deezer.add_playlist("Mix", build_songs(1)))
    assert services.deezer.user_agents == {
        f"playrec/{version('playrec')} ( operator@example.test )"
    }


async def test_api_key_is_absent_from_traceback_and_settings_repr(services, read):
    services.use_keys()
    services.lastfm.queue_response(
        200, times=3, headers={"Content-Encoding": "gzip"}, body=b"plain"
    )
    with pytest.raises(PlayrecError, match="broke off") as failure:
        await read(services.lastfm.add_user("listener", build_songs(3)))
    formatted_traceback = "".join(traceback.format_exception(failure.value))
    assert services.lastfm.key not in f"{formatted_traceback} {LinkSettings()} {LinkSettings()!r}"


@pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("openssl"),
    reason="needs OpenSSL's certificate store",
)
async def test_certificates_are_verified_against_the_system_store(
    services, read, monkeypatch, tmp_path
):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ed25519",
        "-nodes",
        "-subj",
        "/CN=test",
        "-addext",
    ]
    command += ["subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    deezer = FakeDeezer()
    await deezer.start(context)
    try:
        services.set_environment(deezer_api_url=deezer.url)
        link = deezer.add_playlist("Mix", build_songs(1))
        with pytest.raises(PlayrecError, match="certificate that this system does not trust"):
            await read(link)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert (await read(link)).title == "Mix"
    finally:
        await deezer.stop()
    assert ssl.SSLContext.__module__ == "ssl"
