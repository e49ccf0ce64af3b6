"""A write is atomic: after any failure, the catalog is either the old one or the new one."""

import os
import random
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import duckdb
import pytest

from playrec_db.errors import PlayrecError
from playrec_db.loading.removal import remove_sources
from playrec_db.paths import MIGRATIONS_DIRECTORY, SQL_DIRECTORY
from playrec_db.storage.catalog import CatalogFile
from playrec_db.storage.version import REVISIONS
from playrec_db.storage.writer import drop_models, write_catalog
from tests.loading.builders import build_playlist, build_titles, format_export, format_mpd_slice
from tests.loading.library import Library

posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows locks and limits files otherwise")
STATE = "select (select count(*) from playlists), count(*) > 0 from models"


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A catalog of 60 playlists, and the file new.json with 60 more."""
    generator, library = random.Random(1), Library(tmp_path_factory.mktemp("writer"))
    playlists = [build_playlist(pid, generator.sample(range(150), 12)) for pid in range(120)]
    library.load({"old.json": format_mpd_slice(*playlists[:60])})
    library.write_file("new.json", format_mpd_slice(*playlists[60:]))
    return library


@pytest.fixture
def loaded(library, template):
    library.copy_from(template.db)
    shutil.copy(template.directory / "new.json", library.directory)
    return library


def start_playrec(library, *arguments, **options):
    command = [sys.executable, "-m", "playrec_db", *map(str, arguments), "--db", str(library.db)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)


@contextmanager
def open_shell(db, statement="select 1", read_only=False):
    """Hold `db` open in another process, as the DuckDB shell does, and kill it on exit."""
    script = (
        f"import duckdb, sys; db = duckdb.connect(sys.argv[1], read_only={read_only});"
        "db.execute(sys.argv[2]); print('open', flush=True); sys.stdin.read()"
    )
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script, db, statement], **pipes) as process:
        try:
            yield bool(process.stdout.readline())
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("command", "expected_state"), [("load", (120, False)), ("train", (60, True))]
)
def test_killed_writer_leaves_old_or_new_catalog(loaded, command, expected_state):
    arguments = [command, loaded.directory / "new.json"] if command == "load" else [command]
    workspace, old_content = loaded.db.with_name("playrec.duckdb.next"), loaded.db.read_bytes()

    def run_writer(timeout):
        """Kill the writer `timeout` seconds after its draft appears; return the time elapsed."""
        loaded.db.write_bytes(old_content)
        draft = workspace / "next_catalog.duckdb"
        if draft.exists():
            draft.rename(workspace / "left over")
        with start_playrec(loaded, *arguments) as process:
            while process.poll() is None and not draft.exists():
                time.sleep(0.002)
            start_time = time.monotonic()
            try:
                assert process.wait(timeout) == 0, process.stderr.read()
            except subprocess.TimeoutExpired:
                process.kill()
        return time.monotonic() - start_time

    full_duration, generator = run_writer(None), random.Random(2)
    assert loaded.fetch_rows(STATE) == [expected_state]
    for fraction in (generator.uniform(0.6, 1), generator.uniform(0.2, 0.6), 0):
        run_writer(fraction * full_duration)
        assert loaded.db.read_bytes() == old_content or loaded.fetch_rows(STATE) == [expected_state]
        loaded.run_checks()
    assert loaded.list_extra_files() == {workspace.name}
    loaded.load({"mix.csv": format_export([1])})
    assert loaded.list_extra_files() == set()


@posix_only
@pytest.mark.parametrize("size_ratio", [0.5, 1.0], ids=["while copying", "while writing"])
def test_full_disk_leaves_catalog_unchanged(loaded, size_ratio):
    import resource

    limit, file_state = int(loaded.db.stat().st_size * size_ratio), loaded.get_file_state()
    with start_playrec(
        loaded,
        "load",
        loaded.directory / "new.json",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    ) as process:
        message = process.communicate()[1].decode()
    assert message.startswith("The disk is full") and message.count("\n") == 1
    assert (process.returncode, loaded.get_file_state(), loaded.list_extra_files()) == (
        1,
        file_state,
        set(),
    )


def test_second_writer_is_rejected(loaded):
    with write_catalog(loaded.db) as connection:
        with start_playrec(loaded, "load", loaded.directory / "new.json") as second:
            assert b"Another playrec is writing" in second.communicate()[1]
        connection.execute("create table mine as select 1")
    assert loaded.fetch_rows("from mine") == [(1,)]


@posix_only
def test_open_readers_keep_old_catalog(loaded):
    with CatalogFile(loaded.db) as reader, open_shell(loaded.db, read_only=True) as is_open:
        loaded.load({"mix.csv": format_export([1])})
        assert is_open and reader.is_replaced
        assert reader.cursor().execute(STATE).fetchall() == [(60, False)]
        assert loaded.fetch_rows(STATE) == [(61, False)]


def test_shell_blocks_writer_and_its_wal_is_recovered(loaded):
    with (
        open_shell(loaded.db, "create table mine as select 7"),
        pytest.raises(PlayrecError, match="open for writing"),
    ):
        loaded.load({"mix.csv": format_export([1])})
    assert loaded.list_extra_files() == {"playrec.duckdb.wal"}
    loaded.load({"mix.csv": format_export([1])})
    assert (loaded.fetch_rows("from mine"), loaded.list_extra_files()) == ([(7,)], set())


def test_shell_cannot_open_catalog_during_write(library):
    with write_catalog(library.db), open_shell(library.db) as is_open:
        assert not is_open


@posix_only
def test_concurrent_change_is_not_overwritten(library):
    with pytest.raises(PlayrecError, match=r"changed .* meanwhile"), write_catalog(library.db):
        library.db.open("rb").close()  # Drops this process's locks on the file.
        with open_shell(library.db, "create table mine as select 7") as is_open:
            assert is_open
    assert library.fetch_rows("from mine") == [(7,)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("update playrec_version set version_num = '9999'", "newer playrec"),
        ("drop table playrec_version", "not a playrec catalog"),
        (None, "name another file with --db"),
    ],
)
@pytest.mark.parametrize("command", ["load", "train", "sources"])
def test_foreign_file_is_rejected_unchanged(library, playrec, change, message, command):
    if change:
        with duckdb.connect(library.db) as connection:
            connection.execute(change)
    else:
        library.db.write_text("my,notes\n1,2\n")
    file_state, files = (
        library.get_file_state(),
        [library.write_file("mix.csv", format_export([1]))] * (command == "load"),
    )
    assert message in playrec(command, *files, db=library.db).err
    assert (library.get_file_state(), library.list_extra_files()) == (file_state, set())


@posix_only
def test_symlink_and_permissions_are_preserved(library):
    link = library.directory / "it's a link.duckdb"
    link.symlink_to(library.db)
    library.db.chmod(0o600)
    with write_catalog(link) as connection:
        connection.execute("create table mine as select 1")
    assert link.is_symlink() and library.db.stat().st_mode & 0o777 == 0o600
    assert library.fetch_rows("from mine") == [(1,)]


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can give a file away")
def test_root_preserves_owner_and_draft_is_private(library):
    os.chown(library.db, 1234, 5678)
    library.db.chmod(0o600)
    with write_catalog(library.db):
        copy = library.db.with_name("playrec.duckdb.next")
        assert [path.stat().st_mode & 0o077 for path in (copy, *copy.glob("*.duckdb"))] == [0, 0]
    assert {(path.stat().st_uid, path.stat().st_gid) for path in library.db.parent.iterdir()} == {
        (1234, 5678)
    }


def test_temporary_names_do_not_affect_user_tables(library):
    scripts = " ".join(path.read_text() for path in (SQL_DIRECTORY / "queries/load").rglob("*.sql"))
    names = {"verdicts", "new_rows", *re.findall(r"temporary (?:table|view) (\w+)", scripts)}
    with write_catalog(library.db) as connection:
        connection.execute("alter table playlists add column note varchar")
        for name in names:
            connection.execute(f"create table {name} as select 'mine' as note")
    library.load({"a/mix.csv": format_export([1, 2, 3]), "b/mix.csv": format_export([1, 2, 3, 4])})
    remove_sources(library.db, ["2"])
    assert library.fetch_playlists() == [(1, "mix", build_titles(1, 2, 3))]
    notes = library.fetch_column(" union all ".join(f"from {name}" for name in names))
    assert notes == ["mine"] * len(names)


def test_user_foreign_key_blocks_removal(library):
    library.load({"mix.csv": format_export([1])})
    with write_catalog(library.db) as connection:
        connection.execute("create table mine (id integer references tracks (track_id))")
        connection.execute("insert into mine values (1)")
    with pytest.raises(PlayrecError, match="foreign key"):
        remove_sources(library.db, ["mix.csv"])


def test_draft_without_models_never_replaces_serving_catalog(library, demo_catalog):
    library.copy_from(demo_catalog)
    file_state = library.get_file_state()
    with (
        pytest.raises(PlayrecError, match="without its trained models"),
        write_catalog(library.db) as connection,
    ):
        drop_models(connection)
    assert (library.get_file_state(), library.list_extra_files()) == (file_state, set())


def test_retraining_reuses_freed_blocks(library):
    sizes = []
    for _ in range(4):
        with write_catalog(library.db) as connection:
            drop_models(connection)
            connection.execute("create schema serving")
            connection.execute("create table serving.big as select hash(range) from range(999999)")
        sizes.append(library.db.stat().st_size)
    assert max(sizes) < 1.25 * sizes[0]


def test_memory_limit_is_halved_and_validated(library, monkeypatch):
    monkeypatch.setenv("PLAYREC_MEMORY_LIMIT", "256MiB")
    with write_catalog(library.db) as connection:
        assert connection.sql("select current_setting('memory_limit')").fetchall() == [
            ("128.0 MiB",)
        ]
    monkeypatch.setenv("PLAYREC_MEMORY_LIMIT", "lots")
    with pytest.raises(PlayrecError, match="such as 4GB"), write_catalog(library.db):
        pass


def test_every_migration_file_is_a_listed_revision():
    files = sorted((MIGRATIONS_DIRECTORY / "catalog").glob("[0-9]*.sql"))
    assert tuple(file.name[:4] for file in files) == REVISIONS
