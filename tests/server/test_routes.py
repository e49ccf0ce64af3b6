"""The routes under /api, on the real server process."""

import json
import re

import pytest

from tests.docs.pages import read_code_blocks

AFRICA = "Toto - Africa"


def list_songs(response):
    assert response.status_code == 200, response.text
    return [f"{track['artist']} - {track['title']}" for track in response.json()["tracks"]]


def test_health_reports_ok(server):
    assert server.get("/api/health").json() == {"status": "ok"}


def test_json_equals_the_command_line(server, playrec, demo_catalog):
    printed = playrec("recommend", AFRICA, "--format", "json", db=demo_catalog).out
    assert server.post("/api/recommend", seeds=AFRICA, method="best").json() == json.loads(printed)


def test_search_and_artists_equal_python(server, demo):
    assert (
        server.get("/api/search", text="fleetw", n=3).json() == demo.search("fleetw", 3).to_dict()
    )
    artists = server.get("/api/artists", name="toto", n=3).json()["artists"]
    assert [(row["name"], row["similarity"], row["top_track"]["title"]) for row in artists] == [
        (artist.name, artist.similarity, artist.top_track.title)
        for artist in demo.artists("toto", 3)
    ]


def test_follow_up_equals_python(server, demo):
    context = server.post("/api/recommend", seeds=AFRICA).json()["context"]
    text = "more like #3, but no Queen"
    expected = demo.recommend(text, previous=demo.recommend(AFRICA))
    response = server.post("/api/recommend", seeds=text, previous=context)
    assert list_songs(response) == [*map(str, expected)]
    assert "without Queen" in response.json()["understood"]


def test_heard_takes_tracks_and_names(server):
    first = server.post("/api/recommend", seeds=AFRICA)
    for heard in (first.json()["tracks"], list_songs(first)):
        songs = list_songs(server.post("/api/recommend", seeds=AFRICA, heard=heard))
        assert len(songs) == 10 and set(songs).isdisjoint(list_songs(first))


def test_among_limits_the_list(server):
    among = list_songs(server.post("/api/recommend", seeds=AFRICA))[5:8]
    response = server.post("/api/similar", song={"artist": "Toto", "title": "Africa"}, among=among)
    indexes = [track["among_index"] for track in response.json()["tracks"]]
    assert indexes and [among[index] for index in indexes] == list_songs(response)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("n", value) for value in (0, "many", True, [1], 10**30)),
        *(("seeds", value) for value in (3, [[["x"]]], "zzqx vvkq", "", "x" * 100_001)),
        *(
            ("features", value)
            for value in ("loud", {"tempo": [1]}, {"tmpo": [1, 2]}, {"energy": [7, 8]})
        ),
        *(("previous", value) for value in ("x", {}, {"subjects": [{"paths": 3, "share": 2}]})),
        ("per_artist", 0),
        ("adventure", 2),
        ("years", "soon"),
        ("years", "80s"),
        ("exclude", "Zzqx"),
        ("mood", "zzqx"),
        ("method", "magic"),
        ("settings", {"zzqx": 1}),
        ("heard", [3]),
        ("among", "songs.csv"),
        ("limit", 5),
    ],
    ids=lambda value: str(value)[:20],
)
def test_error_names_the_field(server, field, value):
    response = server.post("/api/recommend", **{"seeds": AFRICA, "clean": False, field: value})
    error = response.json()["error"]
    assert error["status"] == response.status_code in (400, 422)
    assert error["field"] == field and len(error["message"]) < 500


def test_errors_of_other_routes_name_the_field(server):
    responses = [
        ("settings", server.post("/api/similar", song=AFRICA, method="knn", settings={"k": -1})),
        ("method", server.post("/api/mood", words="party", method="knn")),
        ("words", server.post("/api/mood", words="zzqx", method="minmax")),
        ("like", server.post("/api/mood", words="party", like="zzqx vvkq")),
        ("song", server.post("/api/similar")),
        ("ends", server.post("/api/path", ends=[AFRICA])),
        ("playlists", server.post("/api/blend", playlists=[AFRICA, "zzqx vvkq"])),
        ("name", server.get("/api/artists", name="Zzqx")),
        ("n", server.get("/api/search", text="toto", n=0)),
        (None, server.get("/api/missing")),
        (None, server.get("/api/recommend")),
    ]
    for field, response in responses:
        assert response.json()["error"]["field"] == field, response.text


def test_reference_page_is_self_contained(server):
    page = server.get("/docs").text
    assert all(path in page for path in server.get("/openapi.json").json()["paths"])
    assert "per_artist" in page and not re.search("<script|<link|(src|href)=.(http|//)", page)


def test_documented_examples_succeed(server, capsys, monkeypatch):
    commands = "".join(read_code_blocks("docs/http.md", "sh"))
    examples = re.findall(r"curl '?http://127.0.0.1:8000([^\s']+)'?(?: --json '(.*)')?", commands)
    assert len(examples) >= 7
    for path, body in examples:
        response = server.post(path, **json.loads(body)) if body else server.get(path)
        assert response.status_code == 200, response.text
    [program] = read_code_blocks("docs/http.md", "python")
    exec(program.replace("http://127.0.0.1:8000", server.url), {})
    songs = capsys.readouterr().out.splitlines()
    assert len(songs) == len(set(songs)) == 15
