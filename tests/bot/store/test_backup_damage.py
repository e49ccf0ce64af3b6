"""Backups, restores and requests when a file is damaged."""

import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
from sqlalchemy import Engine, event

import playrec_db
from bot.store import Store
from bot.store.history import Page
from playrec_db.errors import DamagedFileError
from playrec_db.storage.checksums import verify_blocks

CATALOG, STORE = "playrec.duckdb", "playrec-memory.sqlite"
HEADER_BYTES, BLOCK_BYTES = 12288, 32768
SERVICE_UID = 4321


def zero_range(path, offset, byte_count):
    with path.open("rb+") as file:
        file.seek(offset)
        file.write(bytes(byte_count))


def zero_middle(path):
    zero_range(path, path.stat().st_size // 3, path.stat().st_size // 3)


def execute_sqlite(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


FILE_DAMAGE = {
    "zeroed middle": zero_middle,
    "zeroed header": lambda path: zero_range(path, 0, 64),
    "half truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "empty": lambda path: os.truncate(path, 0),
}
STORE_DAMAGE = {
    "last byte missing": lambda path: os.truncate(path, path.stat().st_size - 1),
    "invalid JSON": lambda path: execute_sqlite(path, "update pages set tracks = '[{'"),
    "orphan rows": lambda path: execute_sqlite(path, "delete from requests"),
    "table missing": lambda path: execute_sqlite(path, "drop table opinions"),
    "version missing": lambda path: execute_sqlite(path, "drop table playrec_memory_version"),
}
DAMAGE_CASES = [
    pytest.param(name, damage, id=f"{name}: {label}")
    for name, kinds in [(CATALOG, FILE_DAMAGE), (STORE, FILE_DAMAGE | STORE_DAMAGE)]
    for label, damage in kinds.items()
]


def add_request(directory, request_id):
    with closing(Store(f"sqlite:///{directory / STORE}")) as store:
        page = Page(request_id, request_id, [{"artist": "A", "title": "B"}])
        store.history.add_request(store.members.ensure_member(request_id), {}, page)


def get_request_ids(directory):
    return [row[0] for row in execute_sqlite(directory / STORE, "select request_id from requests")]


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.suffix != ".lock"}


def get_access(path):
    return path.stat().st_uid, path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(scope="module")
def template_directory(demo_catalog, tmp_path_factory):
    """The backup has request 1. The live files have requests 1 and 2, and a table more."""
    root = tmp_path_factory.mktemp("template")
    (root / "saved").mkdir()
    shutil.copyfile(demo_catalog, root / "saved" / CATALOG)
    add_request(root / "saved", 1)
    shutil.copytree(root / "saved", root / "live")
    add_request(root / "live", 2)
    with duckdb.connect(root / "live" / CATALOG) as connection:
        connection.execute("create table notes as select 1 as note")
    return root


@pytest.fixture
def live(template_directory, tmp_path):
    return shutil.copytree(template_directory / "live", tmp_path / "live")


@pytest.fixture
def saved(template_directory, tmp_path):
    return shutil.copytree(template_directory / "saved", tmp_path / "saved")


@pytest.fixture
def run_replace(playrec, live, saved):
    return lambda command: playrec(command, saved, "--replace", db=live / CATALOG)


@pytest.mark.parametrize(("name", "damage"), DAMAGE_CASES)
def test_damaged_file_replaces_no_backup_and_is_restored(run_replace, live, saved, name, damage):
    expected_files = read_files(saved)
    damage(live / name)
    damaged_content = (live / name).read_bytes()
    outcome = run_replace("backup")
    assert (outcome.code, "damaged" in outcome.err, str(live / name) in outcome.err) == (
        1,
        True,
        True,
    )

    (live / name).write_bytes(damaged_content)
    assert run_replace("restore").code == 0
    assert read_files(saved) == expected_files
    assert read_files(live).keys() == {CATALOG, STORE}
    assert (live / CATALOG).read_bytes() == expected_files[CATALOG]
    assert get_request_ids(live) == [1]


@pytest.mark.parametrize(("name", "damage"), DAMAGE_CASES)
def test_damaged_backup_is_not_restored(run_replace, live, saved, name, damage):
    expected_files = read_files(live)
    damage(saved / name)
    outcome = run_replace("restore")
    assert (outcome.code, f"{saved / name} is damaged" in outcome.err) == (1, True), outcome.err
    assert read_files(live) == expected_files


def test_lost_store_replaces_no_backup(run_replace, live, saved):
    expected_files = read_files(saved)
    (live / STORE).unlink()
    assert "the backup was kept" in run_replace("backup").err
    assert read_files(saved) == expected_files


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_damaged_targets_and_stale_logs_are_replaced(run_replace, live, saved, command):
    source, target = (live, saved) if command == "backup" else (saved, live)
    with closing(sqlite3.connect(target / STORE)) as connection:
        connection.executescript("update requests set request_id = request_id + 100")
        stale_files = read_files(target)
    assert stale_files[f"{STORE}-wal"]
    for name, content in (stale_files | {CATALOG: b"?", f"{CATALOG}.wal": b"?" * 99}).items():
        (target / name).write_bytes(content)
    zero_middle(target / STORE)
    assert run_replace(command).code == 0
    assert read_files(target).keys() == {CATALOG, STORE}
    assert get_request_ids(target) == get_request_ids(source)


def test_changes_in_a_write_ahead_log_are_backed_up(run_replace, live, saved):
    script = (
        "import duckdb, os, sys; connection = duckdb.connect(sys.argv[1]);"
        "connection.execute('insert into notes values (2)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, live / CATALOG], check=True)
    assert (live / f"{CATALOG}.wal").exists()
    assert run_replace("backup").code == 0
    assert read_files(saved).keys() == {CATALOG, STORE}
    with duckdb.connect(saved / CATALOG, read_only=True) as connection:
        assert connection.sql("from notes").fetchall() == [(1,), (2,)]


def test_failed_second_rename_rolls_back_the_first(run_replace, saved, monkeypatch):
    expected_files, rename = read_files(saved), Path.replace

    def fail_for_store(path, target):
        if (path.name, target.name) == ("draft", STORE):
            raise PermissionError
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", fail_for_store)
    assert "nothing was replaced" in run_replace("backup").err
    assert read_files(saved) == expected_files


def test_full_disk_keeps_the_backup(run_replace, saved):
    def limit_draft_size(connection):
        if connection.engine.url.database.endswith("draft"):
            connection.connection.execute("pragma max_page_count = 3")

    expected_files = read_files(saved)
    event.listen(Engine, "begin", limit_draft_size)
    try:
        assert f"The disk is full, so {saved / STORE}" in run_replace("backup").err
    finally:
        event.remove(Engine, "begin", limit_draft_size)
    assert read_files(saved) == expected_files


def test_unreachable_store_rolls_back_the_catalog(run_replace, live, services):
    expected_files = read_files(live)
    services.set_environment(memory_url=f"sqlite:///{live / STORE}/inside-a-file")
    assert run_replace("restore").code == 1
    assert read_files(live) == expected_files


def test_restore_rejects_catalog_that_is_open_for_writing(run_replace, live):
    with duckdb.connect(live / CATALOG):
        assert "open for writing" in run_replace("restore").err
    assert get_request_ids(live) == [1, 2]


def test_restore_replaces_a_store_that_can_be_read_but_not_written(run_replace, live):
    with (live / STORE).open("rb+") as file:
        file.seek(18)  # The file format's write version.
        file.write(b"\x07")
    assert run_replace("restore").code == 0
    assert get_request_ids(live) == [1]


def test_restore_rejects_locked_store(run_replace, live, services):
    services.set_environment(memory_url=f"sqlite:///{live / STORE}?timeout=0")
    expected_catalog = (live / CATALOG).read_bytes()
    with closing(sqlite3.connect(live / STORE)) as connection:
        connection.execute("begin immediate")
        assert "locked" in run_replace("restore").err
    assert (get_request_ids(live), (live / CATALOG).read_bytes()) == ([1, 2], expected_catalog)


def test_restore_keeps_other_tables_of_an_intact_store(run_replace, live):
    execute_sqlite(live / STORE, "create table mine as select 7")
    assert run_replace("restore").code == 0
    assert execute_sqlite(live / STORE, "select * from mine") == [(7,)]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can change owners")
@pytest.mark.parametrize("state", ["intact", "damaged", "missing"])
def test_root_keeps_owners_and_modes(playrec, run_replace, live, tmp_path, state):
    for path, mode in [(live, 0o700), (live / CATALOG, 0o600), (live / STORE, 0o640)]:
        os.chown(path, SERVICE_UID, SERVICE_UID)
        path.chmod(mode)
    assert playrec("backup", tmp_path / "new", db=live / CATALOG).code == 0
    assert {*map(get_access, (tmp_path / "new").iterdir())} == {(SERVICE_UID, SERVICE_UID, 0o600)}

    for name in (CATALOG, STORE):
        if state == "damaged":
            zero_middle(live / name)
        elif state == "missing":
            (live / name).unlink()
    assert run_replace("restore").code == 0
    assert {get_access(path)[:2] for path in live.iterdir()} == {(SERVICE_UID, SERVICE_UID)}
    assert get_access(live / STORE)[2] == (0o600 if state == "missing" else 0o640)
    assert state == "missing" or get_access(live / CATALOG)[2] == 0o600


def test_every_used_block_is_verified_and_no_free_block(live):
    path = live / CATALOG
    with duckdb.connect(path, read_only=True) as connection:
        [(block_count, used_count)] = connection.sql(
            "select total_blocks, used_blocks from pragma_database_size()"
        ).fetchall()
    assert used_count < block_count
    content, detected_count = path.read_bytes(), 0
    with path.open("rb+", buffering=0) as file:
        # DuckDB 2 may count free blocks past the end of the file.
        for block_id in range((len(content) - HEADER_BYTES) // BLOCK_BYTES):
            offset = HEADER_BYTES + block_id * BLOCK_BYTES + 1000
            file.seek(offset)
            file.write(bytes([content[offset] ^ 1]))
            try:
                verify_blocks(path)
            except DamagedFileError:
                detected_count += 1
            file.seek(offset)
            file.write(content[offset : offset + 1])
    assert detected_count == used_count


@pytest.fixture
def catalog_with_damaged_rows(live):
    """The file opens, and fails only when a query reads the tracks."""
    path = live / CATALOG
    with duckdb.connect(path, read_only=True) as connection:
        block_ids = connection.sql(
            "select block_id from pragma_storage_info('serving.tracks') where block_id >= 0 union "
            "select block_id from pragma_storage_info('tracks') where block_id >= 0"
        ).fetchall()
    for (block_id,) in block_ids:
        zero_range(path, HEADER_BYTES + block_id * BLOCK_BYTES, BLOCK_BYTES)
    duckdb.connect(path, read_only=True).close()
    return path


@pytest.mark.parametrize(
    "arguments",
    [["recommend", "Africa"], ["sql", "from tracks"], ["train"], ["evaluate"], ["report"]],
    ids=lambda arguments: arguments[0],
)
def test_command_names_a_damaged_catalog(
    playrec, catalog_with_damaged_rows, arguments, monkeypatch
):
    monkeypatch.chdir(catalog_with_damaged_rows.parent)
    outcome = playrec(*arguments, db=catalog_with_damaged_rows)
    assert outcome.code == 1
    assert outcome.err.splitlines()[-1].startswith(f"{catalog_with_damaged_rows} is damaged")


def test_python_names_a_damaged_catalog(catalog_with_damaged_rows):
    with playrec_db.open(catalog_with_damaged_rows) as catalog:
        for call in (catalog.recommend, catalog.search, catalog.profile):
            with pytest.raises(DamagedFileError, match="playrec restore"):
                call("Africa")


def test_doctor_finds_damage_in_both_files(playrec, catalog_with_damaged_rows, live):
    zero_middle(live / STORE)
    report = playrec("doctor", db=catalog_with_damaged_rows).out
    assert f"catalog: {live / CATALOG} is damaged" in report
    assert f"memory: {live / STORE} is damaged" in report
