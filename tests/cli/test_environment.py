"""The command line under missing libraries, legacy encodings, I/O errors and untrusted input."""

import json
import os
import shutil
import signal
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest
import typer.core

from playrec_db.cli.options import ListFormat, RowFormat
from playrec_db.loading import load
from playrec_db.training.pipeline import train

PLAYREC = [sys.executable, "-m", "playrec_db"]
CHECKOUT = Path(__file__).parents[2]
ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices and loader")
LATIN_1 = os.fsdecode(b"caf\xe9") if sys.platform == "linux" else ""
ESCAPES = "\x1b[2J\x9b2J\x07\r"


def run_playrec(*arguments, override_directory=None, stdout=subprocess.PIPE, **environment):
    """Run playrec with `arguments`. Packages in `override_directory` shadow the installed ones."""
    environment["PYTHONPATH"] = os.pathsep.join(
        map(str, filter(None, [override_directory, CHECKOUT]))
    )
    return subprocess.run(
        [*PLAYREC, *arguments], stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment
    )


def test_version_option_prints_package_version(playrec):
    assert playrec("--version").out == f"playrec {version('playrec')}\n"


@ON_LINUX
def test_missing_openmp_reports_install_command(tmp_path):
    """Patch LightGBM's shared library to link to a nonexistent OpenMP version."""
    lightgbm = shutil.copytree(Path(find_spec("lightgbm").origin).parent, tmp_path / "lightgbm")
    library = lightgbm / "lib" / "lib_lightgbm.so"
    library.write_bytes(library.read_bytes().replace(b"libgomp.so.1", b"libgomp.so.9"))
    result = run_playrec("demo", "--db", tmp_path / "demo.duckdb", override_directory=tmp_path)
    assert result.returncode == 1
    assert b"apt install libgomp1" in result.stderr.splitlines()[-1]
    assert b"Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("package", "error", "expected_message"),
    [
        (
            "lightgbm",
            "OSError('dlopen(lib_lightgbm.dylib): Library not loaded: @rpath/libomp.dylib')",
            b"brew install libomp",
        ),
        (
            "lightgbm",
            "FileNotFoundError('Could not find module lib_lightgbm.dll (or one of its dependencies).')",  # noqa: E501
            b"Visual C++",
        ),
        ("duckdb", "ImportError('DLL load failed while importing _duckdb')", b"Visual C++"),
    ],
)
def test_missing_macos_or_windows_runtime_is_reported(
    demo_catalog, tmp_path, package, error, expected_message
):
    (tmp_path / f"{package}.py").write_text(f"raise {error}")
    result = run_playrec(
        "recommend", "Toto - Africa", "--db", demo_catalog, override_directory=tmp_path
    )
    assert (result.returncode, b"Traceback" in result.stderr) == (1, False)
    assert expected_message in result.stderr


def test_redirected_output_is_utf_8_under_any_code_page(demo_catalog):
    query = "select '宇多田ヒカル' as artist; from \"Мумий\""
    result = run_playrec(
        "sql", query, "--format", "csv", "--db", demo_catalog, PYTHONIOENCODING="cp1252"
    )
    assert result.stdout.decode().split() == ["artist", "宇多田ヒカル"]
    assert "Мумий" in result.stderr.decode()


def test_arguments_are_not_expanded_on_windows(playrec, demo_catalog, monkeypatch):
    class Windows:
        name = "nt"

        def __getattr__(self, attribute):
            return getattr(os, attribute)

    monkeypatch.setattr(typer.core, "os", Windows())
    monkeypatch.setenv("AP", "expanded")
    assert "A$AP Rocky" in playrec("sql", "select 'A$AP Rocky'", db=demo_catalog).out


@ON_LINUX
@pytest.mark.parametrize("arguments", [["--help"], ["sql", "from tracks", "--format", "csv"]])
def test_full_stdout_prints_one_error_line(demo_catalog, arguments):
    with Path("/dev/full").open("wb") as full_device:
        result = run_playrec(*arguments, stdout=full_device, PLAYREC_DB=str(demo_catalog))
    [message] = result.stderr.splitlines()
    assert (result.returncode, b"disk is full" in message) == (1, True)


@ON_LINUX
def test_sigint_cancels_query_and_discards_writes(demo_catalog, tmp_path):
    catalog = shutil.copy(demo_catalog, tmp_path / "mine.duckdb")
    original_bytes = catalog.read_bytes()
    long_query = "create table mine as select 1; select 'go'; select max(hash(range)) from range(1e15::bigint)"  # noqa: E501
    command = [*PLAYREC, "sql", "--write", long_query, "--db", catalog]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell's background jobs inherit SIG_IGN for SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.send_signal(signal.SIGINT)
        try:
            _, stderr = process.communicate(timeout=30)
        finally:
            process.kill()  # Leaving the `with` block waits for the process to exit.
    assert (process.returncode, stderr) == (130, b"Interrupted.\n")
    assert catalog.read_bytes() == original_bytes


@ON_LINUX
@pytest.mark.parametrize(
    ("arguments", "is_valid"),
    [
        (["load", "~x.csv"], True),
        (["load", "wh?t.csv"], True),
        (["load", f"{LATIN_1}.csv"], True),
        (["load", "loop"], False),
        (["load", "wh?t.csv", "--db", "loop"], False),
        (["load", "wh?t.csv", "--db", "why?/a.duckdb"], False),
        (["load", "wh?t.csv", "--db", f"{LATIN_1}/a.duckdb"], False),
        (["sql", "select 1", "--db", "loop"], False),
        (["sql", f"select '{LATIN_1}'"], False),
    ],
    ids=ascii,
)
def test_unusual_path_succeeds_or_prints_one_error_line(
    playrec, tmp_path, monkeypatch, arguments, is_valid
):
    monkeypatch.chdir(tmp_path)
    for name in ("~x", "wh?t", LATIN_1):
        Path(f"{name}.csv").write_text("artist,title\nToto,Africa\nToto,Rosanna\n")
    Path("loop").symlink_to("loop")
    result = playrec(*arguments)
    if is_valid:
        assert result.code == 0, result.err
        assert "Rosanna" in playrec("sql", "from tracks").out
    else:
        assert (result.code, result.err.count("\n")) == (1, 1)


@pytest.fixture(scope="module")
def catalog_with_escapes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("escaped")
    playlists = [
        {"name": f"mix{ESCAPES}", "pid": number, "tracks": [
            {"artist_name": f"Band {song}{ESCAPES}", "track_name": f"\x01=Song {song}{ESCAPES}"}
            for song in range(number, number + 6)
        ]}
        for number in range(4)
    ]  # fmt: skip
    (directory / "lists.json").write_text(json.dumps({"playlists": playlists}))
    load(directory / "catalog.duckdb", [directory / "lists.json"])
    train(directory / "catalog.duckdb", quick=True)
    return directory / "catalog.duckdb"


@pytest.mark.parametrize(
    "arguments",
    [
        *(
            ["recommend", "--method", "popular", "--format", output_format]
            for output_format in ListFormat
        ),
        *(
            ["sql", f"select 'a{ESCAPES}' as \"b{ESCAPES}\"", "--format", output_format]
            for output_format in RowFormat
        ),
        ["sql", f"select error('no{ESCAPES}')"],
        ["search", "band"],
        ["load", f"missing{ESCAPES}.csv"],
    ],
    ids=ascii,
)
def test_output_contains_no_control_characters(playrec, catalog_with_escapes, arguments):
    result = playrec(*arguments, db=catalog_with_escapes)
    output = result.out + result.err
    assert output.strip()
    assert output.replace("\r\n", "").replace("\n", "").isprintable()
    assert ",=" not in output


def test_json_keeps_control_characters_as_escapes(playrec, catalog_with_escapes):
    output = playrec(
        "sql", f"select '{ESCAPES}' as text", "--format", "json", db=catalog_with_escapes
    ).out
    assert json.loads(output) == [{"text": ESCAPES}]


def test_recommend_skips_optional_imports(demo_catalog, tmp_path):
    """Use a history as the seed: pyarrow reads it, and has its own import logic for pandas."""
    play = {"endTime": "2024-05-01 12:00", "artistName": "Toto", "trackName": "Africa"}
    history = tmp_path / "StreamingHistory0.json"
    history.write_text(json.dumps([play | {"msPlayed": 200_000}]))
    result = run_playrec("recommend", history, "--db", demo_catalog, PYTHONPROFILEIMPORTTIME="1")
    assert result.returncode == 0, result.stderr[-2000:]
    assert b" pyarrow.lib\n" in result.stderr
    assert b" sklearn.base\n" not in result.stderr and b" pandas.core\n" not in result.stderr


def test_help_imports_neither_duckdb_nor_numpy():
    result = run_playrec("--help", PYTHONPROFILEIMPORTTIME="1")
    assert result.returncode == 0
    assert b" typer\n" in result.stderr
    assert b" duckdb\n" not in result.stderr and b" numpy\n" not in result.stderr
