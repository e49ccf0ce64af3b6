"""A request has the same answer or error in Python, the CLI, HTTP, chat and SQL."""

import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import pytest

from playrec_db import Listener, PlayrecError
from tests.bot.chat import get_text, parse_songs
from tests.bot.conftest import chat, no_logged_errors, start_chat  # noqa: F401
from tests.fakes import Song
from tests.server.process import start_server

FILE, LINK = "mine.csv", "<link>"
ROWS = b"Artist,Song\nToto,Africa\nFleetwood Mac,Dreams (2004 Remaster)\nQueen,Not Out Yet\n"
CHAT_NAMES = {"n": "count", "exclude": "without"}
HTTP_SEED_FIELDS = {"mood": "words", "similar": "song", "blend": "playlists", "path": "ends"}


@dataclass(frozen=True)
class Case:
    command: str
    seeds: tuple[str, ...]
    options: dict = field(default_factory=dict)
    # A substring of `understood` or of the error, which every interface must give.
    understood: str = ""
    error: str = ""
    # Whether SQL can be asked. Text is its error, where that is worded otherwise.
    in_sql: bool | str = True
    # Chat's options are fields of a slash command, each with a range of its own.
    in_chat: str = ""

    def __str__(self):
        return " ".join([self.command, *self.seeds, *(f"{k}={v}" for k, v in self.options.items())])


def build_case(command, *seeds, understood="", error="", in_sql=True, in_chat="", **options):
    return Case(command, seeds, options, understood, error, in_sql, in_chat)


AFRICA = "Toto - Africa"
CASES = [
    *(
        build_case("recommend", spelling, understood=AFRICA)
        for spelling in (AFRICA, "africa by toto", "TOTO AFRICA", "Africa", "Toto – Afrika")
    ),
    build_case(
        "recommend", AFRICA, "toxic britney spears", understood=f"{AFRICA}, Britney Spears - Toxic"
    ),
    build_case("recommend", AFRICA, "Zzqx - Vvkq", understood=AFRICA),
    build_case("recommend", "Queen - Not Out Yet", understood="Queen (the catalog lacks"),
    build_case("recommend", "fleetwood mac", understood="Fleetwood Mac"),
    build_case("recommend", "rainy sunday", understood="rainy"),
    build_case(
        "recommend",
        "5 songs like africa but no journey",
        understood="without Journey",
        in_sql=False,
    ),
    build_case("recommend", FILE, understood="3 songs of “mine”", in_sql=False),
    build_case("recommend", LINK, understood="2 songs of “Mix”", in_sql=False),
    build_case("recommend", AFRICA, n=4, per_artist=1, understood="1 per artist"),
    build_case("recommend", AFRICA, method="content", understood=AFRICA),
    build_case("recommend", AFRICA, method="als", understood=AFRICA, in_sql=False),
    build_case(
        "recommend", AFRICA, exclude="journey", adventure=0.5, understood="Journey", in_sql=False
    ),
    build_case("recommend", AFRICA, genre="jazz", understood="genre jazz"),
    build_case("recommend", "Miles Davis", clean=True, understood="clean"),
    build_case("similar", "Africa", understood=AFRICA),
    build_case("similar", "dreams by fleetwood mac", n=3, understood="Fleetwood Mac - Dreams"),
    build_case("similar", "Africa", exclude="Journey", understood="without Journey"),
    build_case("mood", "party", understood="mood party"),
    build_case("mood", "danceability -acousticness", n=5, understood="danceability -acousticness"),
    build_case("mood", "energy -valence", method="minmax", understood="energy -valence"),
    build_case("blend", AFRICA, "Miles Davis", understood=f"{AFRICA} + Miles Davis", in_sql=False),
    build_case("blend", LINK, "Miles Davis", n=6, understood="“Mix” + Miles Davis", in_sql=False),
    build_case(
        "path", "Africa", "Toxic", n=4, understood=f"from {AFRICA} to Britney", in_sql=False
    ),
    build_case("recommend", "zzqx vvkq", error="Nothing in the catalog matches"),
    build_case(
        "similar", "zzqx vvkq", error="has no song", in_sql="Nothing in the catalog matches"
    ),
    build_case("mood", "zzqx", error="zzqx"),
    build_case("recommend", AFRICA, method="magic", error="There is no method 'magic'"),
    build_case("mood", "party", method="knn", error="choose best or minmax"),
    build_case(
        "recommend",
        AFRICA,
        per_artist=0,
        error="per_artist must be at least 1",
        in_chat="from 1 to 25",
    ),
    build_case(
        "recommend", AFRICA, adventure=2, error="from -1 to 1", in_sql=False, in_chat="From -1"
    ),
    build_case("recommend", AFRICA, years="soon", error="years must be like", in_sql=False),
    build_case("recommend", AFRICA, years="80s", error="No loaded file gives", in_sql=False),
    build_case("recommend", AFRICA, exclude="Zzqx", error="no artist called"),
    build_case("blend", AFRICA, "zzqx vvkq", error="A blend needs two", in_sql=False),
    build_case("path", "Africa", "toto africa", error="two different songs", in_sql=False),
]


def run_python(catalog, case, seeds, **more):
    """What was understood and the songs, or the error and none."""
    seeds = [Path(seed) if seed == FILE else seed for seed in seeds]
    seeds = seeds if case.command in ("blend", "path") else [seeds]
    try:
        answer = getattr(catalog, case.command)(*seeds, **case.options | more)
    except PlayrecError as error:
        return str(error), []
    return answer.understood, [(track.artist, track.title) for track in answer]


def run_cli(playrec, catalog, case, seeds):
    words = seeds[0].split() if case.command == "mood" else [*seeds]
    for name, value in case.options.items():
        words += ["-n" if name == "n" else f"--{name.replace('_', '-')}"]
        words += [] if value is True else [value]
    outcome = playrec(case.command, *words, "--format", "json", db=catalog.file)
    if outcome.code:
        return outcome.err.strip(), []
    answer = json.loads(outcome.out)
    return answer["understood"], [(track["artist"], track["title"]) for track in answer["tracks"]]


def run_http(server, case, seeds):
    value = seeds[0] if case.command in ("mood", "similar") else seeds
    body = {HTTP_SEED_FIELDS.get(case.command, "seeds"): value, **case.options}
    answer = server.post(f"/api/{case.command}", **body).json()
    if "error" in answer:
        return answer["error"]["message"], []
    return answer["understood"], [(track["artist"], track["title"]) for track in answer["tracks"]]


async def run_chat(server, case, seeds):
    text = "; ".join(seed for seed in seeds if seed != FILE)
    options = [f"{CHAT_NAMES.get(name, name)}:{value}" for name, value in case.options.items()]
    files = [(FILE, ROWS)] if FILE in seeds else []
    reply = await server.send(" ".join([f"!{case.command}", text, *options]), attachments=files)
    songs = parse_songs(reply)
    return re.sub(r"\\(.)", r"\1", reply.embeds[0].title if songs else get_text(reply)), songs


def run_sql(catalog, case):
    macro = {"similar": "similar_tracks"}.get(case.command, case.command)
    seeds = [*case.seeds] if case.command == "recommend" else case.seeds[0]
    options = "".join(f", {name} := ${name}" for name in case.options)
    query = f"select artist, title from {macro}($seeds{options})"
    rows = catalog.sql(query, {"seeds": seeds, **case.options}).to_pylist()
    return [(row["artist"], row["title"]) for row in rows]


@pytest.fixture
def http_server(catalog, services, tmp_path):
    with start_server(catalog.file, tmp_path) as server:
        yield server


async def test_python_cli_http_and_chat_agree(
    catalog,
    http_server,
    playrec,
    chat,  # noqa: F811
    services,
    tmp_path,
    monkeypatch,
    subtests,
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / FILE).write_bytes(ROWS)
    link = services.deezer.add_playlist("Mix", [Song("Toto", "Africa"), Song("Adele", "Hello")])
    # In chat, each member's mood is in an order of its own each day.
    member = Listener(shuffle=f"{[chat.ann.id]} {datetime.now(UTC).date()}")

    for case in CASES:
        with subtests.test(str(case)):
            seeds = [link if seed == LINK else seed for seed in case.seeds]
            message, songs = run_python(catalog, case, seeds)
            assert (case.error or case.understood) in message and bool(songs) != bool(case.error)
            assert run_cli(playrec, catalog, case, seeds) == (message, songs)
            if FILE not in seeds:
                assert run_http(http_server, case, seeds) == (message, songs)
            if case.command == "mood":
                message, songs = run_python(catalog, case, seeds, listener=member)
            reply = await run_chat(chat, case, seeds)
            assert reply == (message, songs) or (case.in_chat and case.in_chat in reply[0])


@pytest.mark.parametrize("text", ["africa by toto", "Toto - Africa", "songs like africa"])
def test_unquoted_phrase_equals_quoted_phrase(catalog, playrec, text):
    def run(*words):
        return playrec("recommend", *words, db=catalog.file)

    assert run(*text.split()) == run(text)
    assert "Understood: Queen, ABBA" in run("queen", "abba").err


@pytest.mark.parametrize("case", [item for item in CASES if item.in_sql], ids=str)
def test_sql_agrees(catalog, case):
    if case.error:
        with pytest.raises(PlayrecError, match=case.error if case.in_sql is True else case.in_sql):
            run_sql(catalog, case)
    else:
        # The default of `recommend` in Python is `best`, which SQL refuses.
        options = {"method": "item-knn"} if case.command == "recommend" else {}
        _, expected = run_python(catalog, case, case.seeds, **options | case.options)
        assert run_sql(catalog, case) == expected
