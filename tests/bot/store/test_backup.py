"""`playrec backup` and `playrec restore`."""

import asyncio
import shutil
import stat
import threading
from contextlib import closing

import pytest

from bot.store import Store
from bot.store.backup import copy_store
from bot.store.history import Page
from tests.bot.chat import get_text, parse_songs


async def test_backup_of_running_bot_restores(
    start_chat, services, playrec, demo_catalog, store_url, tmp_path
):
    catalog = shutil.copyfile(demo_catalog, tmp_path / "live.duckdb")
    directory = tmp_path / "backups" / "monday"
    services.set_environment(memory_url=store_url)
    async with start_chat(catalog) as chat:
        reply = await chat.send("!recommend Toto - Africa")
        await chat.send("!like Britney Spears - Toxic")
        await chat.send("!settings prefix ?", by=chat.admin)
        assert (await asyncio.to_thread(playrec, "backup", directory, db=catalog)).code == 0
        await chat.send("?forget")
        catalog.unlink()

        refused = playrec("restore", directory, db=catalog)
        assert (refused.code, catalog.exists()) == (1, False)
        assert "--replace" in refused.err
        assert playrec("restore", directory, "--replace", db=catalog).code == 0
        async with chat.restart_bot():
            assert "Toxic" in get_text(await chat.send("?memory"))
            more = parse_songs(await chat.click_button(reply, "More"))
            assert len(set(more) - set(parse_songs(reply))) == 10
    assert stat.S_IMODE((directory / "playrec-memory.sqlite").stat().st_mode) == 0o600
    assert {file.name for file in directory.iterdir()} == {
        "playrec.duckdb",
        "playrec-memory.sqlite",
    }


def test_copy_is_consistent_during_concurrent_writes(store_url, tmp_path):
    copy_url = f"sqlite:///{tmp_path}/copy.sqlite"
    done = threading.Event()
    with closing(Store(store_url)) as store:

        def write_requests():
            request_id = 0
            while not done.is_set():
                request_id += 1
                page = Page(request_id, request_id, [{"artist": "A", "title": "B"}])
                store.history.add_request(store.members.ensure_member(request_id), {}, page)

        writer = threading.Thread(target=write_requests)
        writer.start()
        try:
            for _ in range(3):
                copy_store(store_url, copy_url, overwrite=True)
        finally:
            done.set()
            writer.join()
    with closing(Store(copy_url)) as copy, copy.engine.connect() as connection:
        counts = {
            connection.exec_driver_sql(f"select count(*) from {table}").scalar()
            for table in ("requests", "pages", "shown")
        }
    assert len(counts) == 1
    assert counts != {0}


def test_backup_without_store_copies_only_catalog(playrec, demo_catalog, tmp_path):
    catalog = shutil.copyfile(demo_catalog, tmp_path / "live.duckdb")
    catalog.chmod(0o600)
    assert "no memory" in playrec("backup", tmp_path / "copy", db=catalog).err
    [copy] = (tmp_path / "copy").iterdir()
    assert copy.read_bytes() == catalog.read_bytes()
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert not (tmp_path / "playrec-memory.sqlite").exists()


@pytest.mark.parametrize(
    ("arguments", "db", "advice"),
    [
        (["backup", ".", "--replace"], "playrec.duckdb", "onto itself"),
        (["backup", "."], "other.duckdb", "--replace"),
        (["backup", "new"], "missing.duckdb", "no catalog"),
        (["backup", ".", "--replace"], "other.duckdb", "not a playrec catalog"),
        (["restore", "nowhere"], "playrec.duckdb", "holds no backup"),
    ],
)
def test_invalid_arguments_overwrite_nothing(playrec, tmp_path, monkeypatch, arguments, db, advice):
    monkeypatch.chdir(tmp_path)
    for name in ("playrec.duckdb", "other.duckdb"):
        (tmp_path / name).write_text(name)
    outcome = playrec(*arguments, db=db)
    assert (outcome.code, advice in outcome.err) == (1, True), outcome.err
    assert all(file.read_text() == file.name for file in tmp_path.glob("*.duckdb"))
