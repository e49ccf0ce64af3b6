"""The SQL in the docs returns the expected results, in both DuckDB 1.5 and 2."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from playrec_db.methods.registry import METHODS
from playrec_db.methods.sql import SqlMethod

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"
RECIPES = dict(
    re.findall(
        r"^## (.*?)\n.*?```sql\n(.*?)```",
        (DOCS_DIRECTORY / "cookbook.md").read_text("utf-8"),
        re.S | re.M,
    )
)
EXAMPLES = re.findall(r"^from .*;$", (DOCS_DIRECTORY / "sql.md").read_text("utf-8"), re.M)
METHOD_QUERIES = [
    f"from recommend(['Toto - Africa', 'ABBA - No Such Song'], method := '{name}')"
    for name, method in METHODS.items()
    if isinstance(method, SqlMethod)
]
# A call of each public macro and neighbour view, whether or not the docs show it.
MACRO_QUERIES = [
    "from recommend([1, 2], exclude := ['Queen'], mood := 'chill', settings := map {'title': 1})",
    "from recommend(['Toto - Africa'], genre := 'jazz')",
    "from recommend(['Miles Davis'], clean := true)",
    "with seeds as (select range % 2 as request_id, range as track_id from range(1, 5)) "
    "from recommend_each('seeds')",
    "from similar_tracks(1)",
    "from similar_artists('Queen')",
    "from match_seeds(['Toto - Africa', 'queen', 'zzqx'])",
    "select * replace (genres::varchar as genres) from songs order by track_id limit 5",
    "from song_similarities order by all limit 5",
    "from song_artist_similarities where track_id = 1 order by all limit 5",
    "from artist_similarities order by all limit 5",
    "select artist_key('Queen'), title_key('Help!'), song_key('Toto', 'Africa'), "
    "work_key('Help! - Live'), fold_text('Déjà Vu'), fold_or_keep('!', '!'), "
    "title_words('rainy')[1], feature_level('tempo', 120)",
]
PORTABLE_QUERIES = [
    *MACRO_QUERIES,
    *EXAMPLES,
    *METHOD_QUERIES,
    *(sql for sql in RECIPES.values() if "evaluation." not in sql),
]

# A DuckDB client that does not import playrec.
CLIENT_SCRIPT = """
import duckdb, json, sys
connection = duckdb.connect(sys.argv[1], read_only=True)
connection.execute("set enable_progress_bar = false")
results = [connection.execute(query).fetchall() for query in json.load(sys.stdin)]
json.dump([duckdb.__version__, results], sys.stdout, default=float)
"""


def run_queries(python, catalog):
    command = [python, "-I", "-c", CLIENT_SCRIPT, catalog]
    process = subprocess.run(
        command, input=json.dumps(PORTABLE_QUERIES), capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    version, results = json.loads(process.stdout)
    return version, dict(zip(PORTABLE_QUERIES, results, strict=True))


@pytest.fixture(scope="module")
def results(demo_catalog):
    return run_queries(sys.executable, demo_catalog)[1]


def test_every_documented_query_returns_rows(results):
    assert len(RECIPES) >= 12 and EXAMPLES
    assert [query for query, rows in results.items() if not rows] == []


def test_every_public_macro_is_called(demo):
    names = demo.sql("select name from about where kind like '%macro'")["name"].to_pylist()
    assert set(names) - set(re.findall(r"(\w+)\(", " ".join(PORTABLE_QUERIES))) == set()


def test_recipes_return_the_expected_values(results):
    def get_column(heading, index):
        return [row[index] for row in results[RECIPES[heading]]]

    assert min(get_column("What goes with this artist?", 2)) > 1
    assert "John Coltrane" in get_column("Which artists are nearest by ALS factors?", 0)
    assert "Toxic" not in get_column("Which songs are nearest by ALS factors?", 1)
    assert min(get_column("Which of my recommendations could I run to?", 3)) >= 140


def test_method_comparison_recipe_reads_a_stored_run(playrec, demo_catalog, tmp_path):
    catalog = shutil.copy(demo_catalog, tmp_path)
    playrec("evaluate", "--method", "knn", "--method", "popular", "--playlists", 8, db=catalog)
    recipe = RECIPES["Is one method really better than another?"]
    [row] = json.loads(playrec("sql", recipe, "--format", "json", db=catalog).out)
    assert row["difference"] > row["margin"] > 0


@pytest.fixture
def duckdb_1_python():
    python = os.environ.get("PLAYREC_TEST_DUCKDB1_PYTHON")
    if not python:
        pytest.skip("PLAYREC_TEST_DUCKDB1_PYTHON does not name a Python with DuckDB 1.5")
    return python


def test_duckdb_1_5_client_returns_the_same_results(results, demo_catalog, duckdb_1_python):
    version, actual = run_queries(duckdb_1_python, demo_catalog)
    assert version.startswith("1.5.")
    # Scores have four decimals, and the order of a sum may move the last one.
    for query, rows in results.items():
        expected = [[pytest.approx(cell, abs=2e-4) for cell in row] for row in rows]
        assert actual[query] == expected, query


def test_playrec_runs_on_duckdb_1_5(duckdb_1_python, demo_catalog, tmp_path):
    find_packages = "import sysconfig; print(sysconfig.get_path('purelib'))"
    packages = subprocess.check_output([duckdb_1_python, "-c", find_packages], text=True).strip()
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([packages, str(DOCS_DIRECTORY.parent)])
    }
    catalog, features = shutil.copy(demo_catalog, tmp_path), tmp_path / "features.csv"
    features.write_text("artist,title,energy\nToto,Africa,0.5\n")
    script = (
        "import duckdb; assert duckdb.__version__.startswith('1.5.');"
        "from playrec_db.cli.main import main; main()"
    )
    settings = ["practice_playlists=20", "als_factors=16", "minmax_rounds=1", "forest_trees=2"]
    # Training comes first, so that the load retrains with these small settings.
    for arguments in (["train", *(f"--set={pair}" for pair in settings)], ["load", features]):
        command = [sys.executable, "-c", script, *arguments, "--db", catalog]
        process = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert process.returncode == 0, process.stderr
    _, actual = run_queries(sys.executable, catalog)
    assert [query for query, rows in actual.items() if not rows] == []
