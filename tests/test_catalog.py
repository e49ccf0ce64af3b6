"""The Python interface, as a notebook uses it."""

import asyncio
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import playrec_db
from playrec_db import Listener, PlayrecError
from playrec_db.arguments import Options
from playrec_db.blas import limit_blas_threads
from tests.docs.pages import ROOT, read_code_blocks
from tests.fakes import Song

SONGS = ["Toto - Africa", "Fleetwood Mac - Dreams"]
TABLE = {"Artist": ["Toto", "Fleetwood Mac"], "Song": ["Africa", "Dreams"]}

HOST = """
import os, sys, warnings, logging, signal
import numpy as np, scipy.linalg
from threadpoolctl import threadpool_info, threadpool_limits

def state():
    blas = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()
            if pool["user_api"] == "blas"}
    return (blas, list(logging.root.handlers), signal.getsignal(signal.SIGINT), os.getcwd(),
            np.random.get_state()[1].tolist(), np.geterr())

threadpool_limits(2, "blas")
before, hidden = state(), {name for name, module in sys.modules.items() if module is None}
assert set(before[0].values()) == {2}

import playrec_db
with playrec_db.open(sys.argv[1]) as catalog:
    assert catalog.sql("from ranker")["trees"][0].as_py()
    assert len(catalog.recommend("africa by toto")) == len(catalog.mood("party")) == 10
    assert len(list(catalog.recommend_each([["Toto - Africa"]] * 20))) == 20

changed = [(then, now) for then, now in zip(before, state()) if then != now]
assert not changed, changed
assert {name for name, module in sys.modules.items() if module is None} == hidden
import lightgbm, pandas
rows = pandas.DataFrame({"feature": range(60)})
ranker = lightgbm.LGBMRanker(n_estimators=2, verbose=-1, n_jobs=1)
scores = ranker.fit(rows, rows.feature // 30, group=[60]).predict(rows)
assert scores[-1] > scores[0] and ranker.get_params()["n_estimators"] == 2
"""


def test_documented_examples_print_their_comments(notebook, capsys):
    code = "\n".join(read_code_blocks("docs/python.md", "python"))
    exec(code, {})
    expected_lines = re.findall(r"print\(.*\)  # (.*)", code)
    assert len(expected_lines) >= 4
    assert set(expected_lines) <= set(capsys.readouterr().out.splitlines())


def test_docs_name_every_option():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    assert [name for name in Options.__annotations__ if f"`{name}`" not in page] == []


def test_request_changes_no_process_state(demo_catalog):
    command = [sys.executable, "-c", HOST, demo_catalog]
    result = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr


def test_blas_threads_are_restored_by_last_thread():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first, last = limit_blas_threads(), limit_blas_threads()
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(last.__enter__).result()
        first.__exit__(None, None, None)
        assert 1 in threads()
        other.submit(last.__exit__, None, None, None).result()
        assert threads() == {2}


def test_parallel_load_does_not_rerun_main_script(notebook):
    (notebook / "script.py").write_text(
        "import playrec_db.loading.reading\n"
        "playrec_db.loading.reading._MIN_PARALLEL_BYTES = 0\n"
        "print('begun')\n"
        "print(playrec_db.load('playrec.duckdb', ['exports', 'my-playlist.csv']).new_files)\n"
    )
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "script.py"]
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert result.stdout.split() == ["begun", "2"], result.stderr


@pytest.mark.parametrize(
    "seeds",
    [
        "; ".join(SONGS),
        iter(SONGS),
        np.array(SONGS),
        pd.Series(SONGS),
        pa.chunked_array([SONGS]),
        pd.DataFrame(TABLE, index=[7, 3]),
        pa.table(TABLE),
        [SONGS[0], pd.Series(SONGS[1:])],
    ],
    ids=lambda seeds: type(seeds).__name__,
)
def test_seeds_accept_any_container(catalog, seeds):
    assert catalog.recommend(seeds).tracks == catalog.recommend(SONGS).tracks


def test_numpy_scalars_are_accepted(catalog):
    def call(whole, real):
        options = {"n": whole(4), "per_artist": whole(1), "adventure": real(0.5)}
        return catalog.recommend(SONGS, method="knn", settings={"neighbours": whole(9)}, **options)

    assert call(np.int64, np.float64) == call(int, float)


def test_recommend_each_accepts_table(catalog):
    table = pd.DataFrame({"playlist_name": ["one", "two"], **TABLE})
    alone = [catalog.recommend(SONGS[0], title="one"), catalog.recommend(SONGS[1], title="two")]
    assert [item.tracks for item in catalog.recommend_each(table)] == [
        item.tracks for item in alone
    ]


def test_listener_and_among_accept_seed_types(catalog):
    first = catalog.recommend(SONGS)
    listener = Listener(heard=first[1:], dislikes=str(first[0]), blocks="Queen")
    second = catalog.recommend(SONGS, listener=listener)
    assert len(second) == 10 and {*map(str, first)}.isdisjoint(map(str, second))
    assert "Queen" not in {track.artist for track in second}
    own = catalog.recommend(SONGS, among=second.to_pandas()[["artist", "title"]][:3])
    assert {*map(str, own)} == {*map(str, second[:3])}


def test_table_conversions_match_tracks(catalog):
    answer = catalog.recommend(SONGS, n=3)
    assert answer.to_arrow()["track_id"].to_pylist() == [track.track_id for track in answer]
    assert list(answer.to_pandas()["rank"]) == [1, 2, 3]
    assert catalog.search("zzqqx").to_arrow().schema == answer.to_arrow().schema
    expected_message = catalog.sql(
        "select title from tracks where track_id = $id", {"id": answer[0].track_id}
    )
    assert expected_message.to_pylist() == [{"title": answer[0].title}]


def test_reprs_are_readable(catalog, notebook):
    answer = catalog.recommend([*SONGS, "<b>Nobody</b> - Nothing"], n=2)
    assert repr(answer).splitlines() == [
        "Toto - Africa, Fleetwood Mac - Dreams",
        *(f"  {rank}  {track}  ({track.reason})" for rank, track in enumerate(answer, 1)),
        "Not in the catalog: <b>Nobody</b> - Nothing",
    ]
    assert "&lt;b&gt;Nobody" in answer._repr_html_()
    assert "Artists: Toto (1), Fleetwood Mac (1)" in repr(catalog.profile(SONGS))
    assert f"{catalog.coverage.song_count} songs" in repr(catalog)
    assert repr(playrec_db.load("new.duckdb", "my-playlist.csv")).startswith("Loaded 1 file.")


async def test_link_is_read_inside_running_event_loop(catalog, services):
    link = services.deezer.add_playlist("Mix", [Song(*song.split(" - ")) for song in SONGS])
    expected = catalog.recommend(SONGS, title="Mix").tracks
    assert catalog.recommend(link).tracks == expected
    assert (await asyncio.to_thread(catalog.recommend, link)).tracks == expected


def test_catalog_is_thread_safe(catalog, demo_catalog):
    calls = [
        lambda catalog: catalog.recommend("africa by toto"),
        lambda catalog: catalog.recommend("rainy sunday", exclude="Adele"),
        lambda catalog: catalog.mood("party"),
        lambda catalog: catalog.blend(*SONGS),
        lambda catalog: catalog.profile(SONGS),
        lambda catalog: catalog.sql("from search_tracks('toto')"),
    ]
    with playrec_db.open(demo_catalog) as fresh, ThreadPoolExecutor(6) as threads:
        together = list(threads.map(lambda call: call(fresh), calls * 2))
    assert together == [call(catalog) for call in calls] * 2
    with pytest.raises(PlayrecError, match="closed"):
        fresh.recommend(SONGS)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"count": 3}, "no option 'count'"),
        ({"n": 2.5}, "n must be"),
        ({"per_artist": 1.5}, "per_artist must be a whole number"),
        ({"adventure": "high"}, "adventure must be a number"),
        ({"adventure": float("nan")}, "from -1 to 1"),
        ({"clean": "no"}, "True or False"),
        ({"genre": ["rock"]}, "genre must be text"),
        ({"exclude": 5}, "exclude must be text"),
        ({"years": range(1980, 1990)}, "years must be"),
        ({"title": 5}, "title must be text"),
        ({"method": print}, "subclass of Method"),
        ({"settings": "neighbours=5"}, "be a dict"),
        ({"settings": {"depth": 5}}, "no setting 'depth'"),
        ({"among": Path("gone.csv")}, "gone.csv"),
        ({"listener": "me"}, "Listener"),
        ({"seeds": None}, "A seed must be"),
        ({"seeds": {"artist": "Toto"}}, "DataFrame"),
        ({"seeds": pd.DataFrame({"height": [1.5]})}, "^Your table"),
        ({"seeds": pd.DataFrame({"artist": ["Toto", 311], "title": ["Africa", "Amber"]})}, "type"),
    ],
)
def test_invalid_argument_raises(catalog, options, expected_message):
    with pytest.raises(PlayrecError, match=expected_message):
        catalog.recommend(**{"seeds": SONGS} | options)


@pytest.mark.parametrize("call", ["mood", "similar", "blend", "path", "search", "artists", "sql"])
def test_every_call_rejects_none(catalog, call):
    with pytest.raises(PlayrecError):
        getattr(catalog, call)(None)


@pytest.mark.parametrize("call", ["open", "train", "evaluate"])
def test_missing_catalog_raises_and_is_not_created(tmp_path, call):
    with pytest.raises(PlayrecError, match=r"no catalog at .*gone\.duckdb"):
        getattr(playrec_db, call)(str(tmp_path / "gone.duckdb"))
    assert not (tmp_path / "gone.duckdb").exists()
