"""`playrec_db.evaluate`, called from Python with custom methods."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import playrec_db
from playrec_db.methods.registry import get_method
from playrec_db.storage.writer import write_catalog

LEAST_POPULAR_SQL = """
create or replace macro internal.score_obscure(seeds, depth, settings) as table
select request_id, track_no, track_no::double as score
from (select distinct request_id from query_table(seeds)), serving.tracks;
"""


class MostPopular(playrec_db.Method):
    """What `popular` does, in Python."""

    name = "<mine>"

    def fit(self, index):
        self.scores = 1 / (1 + np.arange(len(index.array("track_ids"))))

    def score(self, queries, depth):
        return [playrec_db.Scores.top(self.scores, depth, query.track_nos) for query in queries]


class RepeatedTrack(playrec_db.Method):
    name = "repeated"

    def score(self, queries, depth):
        return [playrec_db.Scores(np.zeros(depth, int), np.ones(depth)) for _ in queries]


@pytest.fixture
def catalog(two_genre_catalog, tmp_path):
    return str(shutil.copy(two_genre_catalog, tmp_path / "playrec.duckdb"))


def test_class_and_sql_file_are_scored_with_built_in_methods(catalog, tmp_path):
    (tmp_path / "obscure.sql").write_text(LEAST_POPULAR_SQL)
    one_neighbour = get_method("knn", {"neighbours": 1})
    methods = [
        "popular",
        MostPopular,
        tmp_path / "obscure.sql",
        "knn",
        one_neighbour,
        RepeatedTrack(),
    ]
    run = playrec_db.evaluate(catalog, methods, protocol="proportional", playlists=16)

    score = {row["method"]: row["overall"] for row in run.to_arrow().to_pylist()}
    assert score["<mine>"] == score["popular"] == run["popular"]["overall"].value
    assert score["knn"] > score["knn 2"] > 0
    assert score["popular"] > score["obscure"]
    assert run["repeated"]["artists"].value == 1 and run["repeated"]["recall"].value < 0.1
    assert list(run.to_pandas()["method"]) == list(score)
    for text, name in [(repr(run), "<mine>"), (run._repr_html_(), "&lt;mine&gt;")]:
        assert name in text and f"{score['knn']:.3f} ±" in text


def test_top_ten_applies_default_constraints(playrec, catalog):
    """All tracks get one artist, so the per-artist limit leaves two songs in a list."""
    with write_catalog(Path(catalog)) as connection:
        connection.execute("update tracks set artist_id = 1")
        connection.execute("update stored.track_credits set artist_id = 1")
    run = playrec_db.evaluate(catalog, "knn", protocol="top-ten")
    assert 0 < run["knn"]["hit_rate"].value < run["knn"]["hits"].value <= 2
    max_hits = playrec("sql", "select max(hits) from evaluation.scores", db=catalog)
    assert max_hits.out.split()[-1] == "2"


def test_sessions_and_albums_are_never_test_playlists(playrec, catalog):
    with write_catalog(Path(catalog)) as connection:
        kinds = "['playlist', 'playlist', 'session', 'album'][playlist_id % 4 + 1]"
        connection.execute(f"update playlists set kind = {kinds}")
    playrec_db.evaluate(catalog, "popular", protocol="proportional")
    query = "select kind, count(*) from evaluation.scores join playlists using (playlist_id)"
    tested = playrec("sql", f"{query} group by all", "--format", "csv", db=catalog)
    assert tested.out.split()[1:] == ["playlist,50"]


@pytest.mark.parametrize("options", [{"playlists": 0}, {"seed": -1}, {"methods": "gone.sql"}])
def test_invalid_argument_raises_playrec_error(catalog, options):
    with pytest.raises(playrec_db.PlayrecError):
        playrec_db.evaluate(catalog, **options)


def test_the_documented_example_runs(catalog, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "evaluation.md").read_text("utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    namespace = {}
    exec(example, namespace)
    assert namespace["run"]["knn"]["ndcg"].value > namespace["run"]["popular"]["ndcg"].value
