"""Attachments are parsed in a subprocess, under limits that apply to their total."""

import asyncio
import gzip
import json
import sys

import pytest

from playrec_db.errors import PlayrecError
from playrec_db.sources.files import limits, read_attachments, read_playlists
from playrec_db.sources.files.attachment_worker import read_files
from tests.loading.builders import build_playlist, build_uri, format_export, format_mpd_slice
from tests.sources.files.samples import build_parquet, build_zip, parse_attachment


@pytest.fixture
def workers(monkeypatch):
    """The subprocesses that the test starts."""
    started, start = [], asyncio.create_subprocess_exec

    async def record_process(*arguments, **options):
        started.append(await start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(asyncio, "create_subprocess_exec", record_process)
    return started


async def test_attachments_share_one_worker_and_yield_one_playlist_each(workers):
    row = {"playlist": "Gym", "artist": "Ana", "title": "One", "energy": 0.5}
    archive = build_zip(
        {"car.csv": format_export([1, 2]), "bus.csv": format_export([2, 3]), "LICENSE": "Free."}
    )
    merged, gym = await read_attachments(
        [("all.zip", archive), ("gym.parquet", build_parquet([row]))]
    )
    assert (merged.title, [item.uri for item in merged.tracks]) == (
        "bus, car",
        [build_uri(2), build_uri(3), build_uri(1)],
    )
    assert merged.notes == ("Passed over 1 file with no playlist.",)
    assert (gym.title, str(gym.tracks[0]), len(workers)) == ("Gym", "Ana - One", 1)


async def test_worker_error_is_raised_with_its_message():
    with pytest.raises(PlayrecError, match=r"^b\.csv is empty"):
        await read_attachments([("a.csv", format_export([1]).encode()), ("b.csv", b"")])


async def test_empty_or_oversized_input_starts_no_worker(workers):
    assert await read_attachments([]) == []
    with pytest.raises(PlayrecError, match="limit of 8 MB"):
        await read_attachments([("a.csv", bytes(5 * limits.MB))] * 2)
    assert workers == []


async def test_worker_is_killed_on_timeout(workers, monkeypatch):
    monkeypatch.setattr(limits, "ATTACHMENT_TIMEOUT_SECONDS", 0.2)
    slow = ("artist,title\n" + '"\n' * 150_000).encode()
    with pytest.raises(PlayrecError, match="more time or memory"):
        await read_attachments([("a.csv", slow)])
    assert all(worker.returncode not in (None, 0) for worker in workers)


async def test_worker_is_killed_on_cancellation(workers):
    task = asyncio.create_task(read_attachments([("a.csv", format_export([1]).encode())]))
    while not workers:
        await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    assert workers[0].returncode not in (None, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the memory limit")
async def test_file_that_exceeds_memory_limit_is_rejected():
    nested = gzip.compress(b"[{}," + b"[[[]]]," * 4_400_000 + b"[]]", 1)
    with pytest.raises(PlayrecError, match="more time or memory"):
        await read_attachments([("a.json.gz", nested)])


@pytest.mark.parametrize(
    "content",
    ["artist,title\nAna,One\n" + "\n" * 80_000, format_mpd_slice(build_playlist(1, [1], False))],
    ids=["table", "slice"],
)
def test_row_limit_spans_archive_members_and_files(content):
    if content.startswith("{"):
        [item] = json.loads(content)["playlists"]
        content = json.dumps({"playlists": [item | {"tracks": item["tracks"] * 80_000}]})
    archive = build_zip({"a": content, "b": content})
    with pytest.raises(PlayrecError, match="c exceeds the limit of 200,000 rows in all"):
        read_files([("a.zip", archive), ("c", gzip.compress(content.encode(), 1))])


def test_byte_limit_spans_files():
    padded = gzip.compress(
        format_mpd_slice(build_playlist(1, [1])).encode() + b" " * (30 * limits.MB), 1
    )
    with pytest.raises(PlayrecError, match="limit of 128 MB in all"):
        read_files([("a.json.gz", padded)] * 5)


def test_large_library_is_deduplicated_and_sampled_evenly(tmp_path):
    library = format_export([*range(12_000), *range(50)])
    (tmp_path / "all.csv").write_text(library)
    [from_path] = read_playlists(tmp_path / "all.csv")
    for seeds, size in ((parse_attachment(library), 2_000), (from_path, 10_000)):
        numbers = [int(item.title.split()[1]) for item in seeds.tracks]
        assert len(numbers) == len(set(numbers)) == size
        assert sum(number >= 6_000 for number in numbers) == size / 2
        assert seeds.notes == (f"Used an even sample of {size:,} of the file's 12,000 tracks.",)
