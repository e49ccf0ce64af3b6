"""Who may use the server, and what no request may reach."""

import pytest
from starlette.datastructures import Headers

from playrec_db.server.access import check_access
from playrec_db.server.errors import ApiError
from playrec_db.server.settings import ServerSettings
from tests.fakes import build_songs
from tests.server.process import start_server

TOKEN = "correct-token-0123456789"


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("Host", "localhost:8000", 200),
        ("Host", "[::1]:8000", 200),
        ("Host", "rebound.example.test", 403),
        ("Host", "127.0.0.1.example.test", 403),
        ("Origin", "https://page.example.test", 403),
        ("Origin", "null", 403),
        ("Sec-Fetch-Site", "cross-site", 403),
        ("Sec-Fetch-Site", "none", 200),
        # spotipy always sends a token.
        ("Authorization", "Bearer anything", 200),
    ],
)
def test_headers_are_checked_without_a_token(server, name, value, status):
    response = server.get("/api/health", {name: value})
    assert response.status_code == status
    assert status == 200 or response.json()["error"]["field"] == name
    assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize(
    ("token", "message"), [("", "set PLAYREC_HTTP_TOKEN"), ("short", "unset PLAYREC_HTTP_TOKEN")]
)
def test_other_address_is_refused_without_a_token(playrec, tmp_path, monkeypatch, token, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLAYREC_HTTP_TOKEN", token)
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("opened a socket"))
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    outcome = playrec("serve", "--host", "0.0.0.0")
    assert outcome.code == 1 and message in outcome.err


def test_token_is_required_and_private_playlists_stay_private(demo_catalog, tmp_path, services):
    services.sign_in()
    link = services.spotify.add_playlist("Diary", build_songs(3), public=False)
    headers = {"Authorization": f"Bearer {TOKEN}", "Host": "music.example.test"}
    with start_server(demo_catalog, tmp_path, http_token=TOKEN) as server:
        for authorization in (None, TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN}x", "Bearer é"):
            for path in ("/api/health", "/openapi.json", "/v1/recommendations"):
                response = server.get(path, {"Authorization": authorization})
                assert response.status_code == 401
                assert response.headers["WWW-Authenticate"] == "Bearer"
        assert server.get("/openapi.json", headers).json()["security"] == [{"token": []}]
        previous = {"subjects": [{"links": [link]}]}
        for body in ({"seeds": link}, {"seeds": "more", "previous": previous}):
            response = server.post("/api/recommend", headers, **body)
            assert "is private" in response.text and "Diary" not in response.text
    assert TOKEN not in server.log_path.read_text()


@pytest.mark.parametrize(
    ("address", "headers", "status"),
    [
        ("192.0.2.9", {}, None),
        ("192.0.2.9", {"host": "playrec:8000"}, None),
        ("192.0.2.99", {}, 401),
        ("127.0.0.1", {}, 401),
        ("192.0.2.9", {"x-forwarded-for": "192.0.2.9"}, 401),
        ("192.0.2.9", {"authorization": "Bearer wrong"}, 401),
        ("192.0.2.9", {"host": "rebound.example.test"}, 403),
        ("192.0.2.9", {"origin": "https://page.example.test"}, 403),
    ],
)
def test_trusted_client_needs_no_token(services, address, headers, status):
    services.set_environment(
        http_token=TOKEN, http_trusted_clients="::1, 192.0.2.8/30", http_allowed_hosts="Playrec"
    )
    try:
        check_access(Headers({"host": "192.0.2.1:8000"} | headers), address, ServerSettings())
    except ApiError as error:
        assert error.status == status
    else:
        assert status is None


def test_no_field_reads_a_file(server, tmp_path):
    playlist, method = tmp_path / "list.csv", tmp_path / "score_marker.sql"
    playlist.write_text("artist,title\nMiles Davis,So What\n")
    method.write_text("select error('The file was run')")
    subject = {"phrases": ["Toto - Africa"]}
    forged_subject = {"phrases": [str(playlist)], "links": [playlist.as_uri()]}
    bodies = [
        *({"seeds": seed} for seed in (str(playlist), playlist.as_uri(), {"path": str(playlist)})),
        {"seeds": "Toto", "among": [str(playlist)]},
        {"seeds": "more", "previous": {"subjects": [forged_subject | {"paths": [str(playlist)]}]}},
    ]
    for body in bodies:
        response = server.post("/api/recommend", **body)
        assert response.status_code < 500 and "So What" not in response.text, body
    for body in (
        {"seeds": "Toto", "method": str(method)},
        {"seeds": "more", "previous": {"subjects": [subject], "method": str(method)}},
    ):
        error = server.post("/api/recommend", **body).json()["error"]
        assert error["message"].startswith("There is no method") and error["field"] in body
