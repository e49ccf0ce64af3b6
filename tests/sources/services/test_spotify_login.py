"""`playrec spotify login`, with the test acting as the browser."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from tests.fakes import build_songs
from tests.sources.services.operator_reader import read_link


@pytest.fixture(autouse=True)
def headless_environment(monkeypatch):
    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSH_CONNECTION", "test")


def send_get_request(url):
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc, timeout=30)
    connection.request("GET", f"{parts.path}?{parts.query}")
    response = connection.getresponse()
    response.read()
    connection.close()
    return response


@contextmanager
def start_login(*options):
    """Start the command with `options`; yield its process and Spotify's redirect URL."""
    command = [sys.executable, "-m", "playrec_db", "spotify", "login", *map(str, options)]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            url = next(line for line in process.stderr if line.startswith("http")).strip()
            yield process, send_get_request(url).headers["Location"]
        finally:
            process.kill()


@pytest.fixture
def login_by_pasting(playrec, capsys, monkeypatch):
    """A function that runs the command in process, and pastes `edit` of the redirect URL."""

    def run_login(edit):
        addresses = []

        def read_line():
            [url] = (line for line in capsys.readouterr().err.split() if "/authorize" in line)
            addresses.append(send_get_request(url).headers["Location"])
            return edit(addresses[0])

        monkeypatch.setattr(sys, "stdin", SimpleNamespace(readline=read_line))
        return playrec("spotify", "login"), addresses[0]

    return run_login


def test_login_by_loopback_redirect(services):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    options = "--client-id", services.accounts.client_id, "--listen", "--port", port
    with start_login(*options) as (process, address):
        assert send_get_request(address.replace("state=", "state=other")).status == 400
        assert send_get_request(address).status == 200
        out, err = process.communicate(timeout=30)
    assert process.returncode == 0
    assert "access-" not in out + err
    assert "refresh-" not in out + err
    assert os.name == "nt" or services.token_file.stat().st_mode & 0o777 == 0o600
    assert read_link(services.spotify.add_playlist("Mix", build_songs(3))).title == "Mix"


def test_login_by_pasted_url_reuses_the_saved_client_id(services, login_by_pasting):
    services.sign_in(days_ago=190)
    services.accounts.refresh_tokens.clear()
    outcome, address = login_by_pasting(lambda address: f" {address}\n")
    assert address.startswith("http://127.0.0.1:8888/callback?")
    assert outcome.out.startswith("Signed in")
    services.accounts.access_tokens.clear()
    assert read_link(services.spotify.add_playlist("Mix", build_songs(3))).title == "Mix"


@pytest.mark.parametrize(
    ("consents", "replacement", "reason"),
    [
        (False, ("", ""), "not given your consent"),
        (True, ("state=", "state=stale"), "not this sign-in's answer"),
        (True, ("code=", "code=mistyped"), "did not accept the sign-in"),
    ],
)
def test_failed_login_keeps_the_token_file(
    services, login_by_pasting, consents, replacement, reason
):
    services.sign_in()
    services.accounts.grants_consent = consents
    before = services.token_file.read_bytes()
    outcome, _ = login_by_pasting(lambda address: address.replace(*replacement))
    assert outcome.code == 1
    assert reason in outcome.err
    assert services.token_file.read_bytes() == before


def test_missing_client_id_error_gives_the_redirect_uri(playrec):
    outcome = playrec("spotify", "login")
    assert outcome.code == 1
    assert "http://127.0.0.1:8888/callback" in outcome.err


def test_port_in_use_error_suggests_alternatives(services, playrec):
    port = urlsplit(services.untrusted_host.url).port
    outcome = playrec("spotify", "login", "--client-id", "abc", "--listen", "--port", port)
    assert outcome.code == 1
    assert "--paste or another --port" in outcome.err
