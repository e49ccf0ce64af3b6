"""`playrec sql`: output formats, errors, writes and the interactive prompt."""

import io
import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from playrec_db.loading import load
from playrec_db.storage.catalog import CatalogFile
from playrec_db.storage.session import open_session


@pytest.fixture
def catalog(demo_catalog, tmp_path):
    return shutil.copy(demo_catalog, tmp_path / "copy.duckdb")


@pytest.fixture
def send_keys(playrec, demo_catalog, monkeypatch):
    def send(keys):
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: True))
        with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
            keyboard.send_text(keys.replace("\n", "\r") + "\x04")
            return playrec("sql", "--format", "csv", db=demo_catalog)

    return send


def test_json_keeps_every_column_and_type(playrec, demo_catalog):
    query = (
        "select 1 id, 2 id, 1.5 half, date '2020-01-02' as day, 'nan'::double nan, [1] list, now()"
    )
    [row] = json.loads(playrec("sql", query, "--format", "json", db=demo_catalog).out)
    assert row.pop("now()")
    assert row == {"id": 1, "id_1": 2, "half": 1.5, "day": "2020-01-02", "nan": None, "list": [1]}


def test_table_output_is_truncated_but_csv_is_not(playrec, demo_catalog):
    table = playrec("sql", "from range(1500)", db=demo_catalog)
    assert (table.out.split()[-1], "first 1,000 rows" in table.err) == ("999", True)
    csv = playrec("sql", "from range(1500)", "--format", "csv", db=demo_catalog)
    assert csv.out.split()[-1] == "1499"


def test_view_totals_match_the_tables(playrec, demo_catalog):
    query = """
        select
            (select count(*) from track_details) = (select count(*) from tracks),
            (select sum(tracks) from artist_details) = (select count(*) from tracks),
            (select count(*) from playlist_entries) = (select count(*) from playlist_tracks),
            (select sum(tracks) from playlist_details) = (select count(*) from playlist_tracks),
            (select sum(playlists) from track_details)
                = (select count(distinct (playlist_id, track_id)) from playlist_tracks),
            (select count(*) from evaluation.scores) = 0
    """
    [row] = json.loads(playrec("sql", query, "--format", "json", db=demo_catalog).out)
    assert list(row.values()) == [True] * 6


@pytest.mark.parametrize(
    ("query", "expected_message"),
    [
        ("selec 1", "not valid SQL"),
        ("from trakcs", 'Did you mean "tracks"?'),
        ("from minmax_vector", "does not exist. `from about`"),
        ("select titel from tracks", "`describe NAME`"),
        ("delete from tracks", "playrec sql --write"),
        ("create table user_table as select 1", "playrec sql --write"),
        ("from recommend(['Toto - Africa'], method := 'als')", "playrec recommend"),
        ("from recommend(['Toto - Africa'], method := 'best')", "best needs Python"),
        ("select 'x'::integer", "Could not convert"),
    ],
)
def test_invalid_query_prints_a_one_line_error(playrec, demo_catalog, query, expected_message):
    outcome = playrec("sql", query, db=demo_catalog)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert expected_message in outcome.err


def test_untrained_catalog_has_tables_and_suggests_training(playrec, tmp_path):
    (tmp_path / "one.txt").write_text("Toto - Africa\n")
    path = tmp_path / "new.duckdb"
    assert "playrec load" in playrec("sql", "select 1", db=path).err
    load(path, [tmp_path / "one.txt"])
    assert "Africa" in playrec("sql", "from tracks", db=path).out
    for query in ["from recommend(['x'])", "from TRACK_DETAILS", "from track_factors"]:
        assert "run `playrec train`" in playrec("sql", query, db=path).err
    assert "playrec train" not in playrec("sql", "from trakcs", db=path).err


def test_write_is_atomic(playrec, catalog):
    before = catalog.read_bytes()
    assert playrec("sql", "--write", "delete from tracks; from nowhere", db=catalog).code == 1
    uncommitted = playrec("sql", "--write", "begin; delete from tracks", db=catalog)
    assert "commit" in uncommitted.err
    assert catalog.read_bytes() == before
    assert playrec("sql", "--write", "create table user_table as select 42", db=catalog).code == 0
    assert "42" in playrec("sql", "from user_table", db=catalog).out


def test_shell_reads_and_writes_while_another_process_serves(catalog):
    def run_sql_command(*arguments):
        command = [sys.executable, "-m", "playrec_db", "sql", "--db", catalog, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    with CatalogFile(catalog) as served:
        assert "Africa" in run_sql_command("from search_tracks('toto africa')")
        run_sql_command("--write", "create table user_table as select 1")
        assert served.is_replaced


def test_prompt_joins_lines_and_continues_after_errors(send_keys):
    lines = "select 'é;\nb [x]' as text, -- it's;\n/* ;\n*/ 6 * 7;"
    outcome = send_keys(f"from nowhere;\n\n.tables\nabandoned\x03{lines}\n.quit\nselect 9 * 9;\n")
    assert outcome.code == 0
    assert "nowhere" in outcome.err and "valid SQL" not in outcome.err
    assert outcome.out.endswith('"é;\nb [x]",42\n')


def test_completion_lists_only_public_names(demo_catalog):
    with open_session(demo_catalog) as session:
        names = session.list_public_names()
        private = session.connection.sql("""
            select function_name from duckdb_functions() where schema_name = 'internal'
            union select table_name from duckdb_tables() where schema_name = 'serving'
            except select name from about
        """).fetchall()
    kinds = [names[name] for name in ("recommend", "track_details", "evaluation.runs", "energy")]
    assert kinds == ["macro", "table", "table", "column"]
    assert len(private) > 20
    assert not [name for (name,) in private if names.get(name) in ("macro", "table")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_piped_script_stops_at_the_first_error(playrec, demo_catalog, monkeypatch, encoding):
    script = "select 'Björk';\nfrom nowhere;\nselect 9 * 9;".encode(encoding)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(script), "cp1252"))
    outcome = playrec("sql", db=demo_catalog)
    assert (outcome.code, "Björk" in outcome.out, "81" in outcome.out) == (1, True, False)
