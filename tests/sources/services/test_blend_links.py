"""Link limits and concurrency across the inputs of a blend."""

import asyncio

import pytest

from playrec_db import PlayrecError
from playrec_db.catalog import parse_request
from playrec_db.query.fetch import read_links
from playrec_db.sources.services.reader import MAX_LINKS
from playrec_db.types import RequestKind
from tests.fakes import Song


def has_all_uris(uris):
    return [True] * len(uris)


@pytest.fixture
def blend(services):
    sides = [services.deezer.add_playlist(name, [Song(name, "One")]) for name in ("Ana", "Bo")]
    return parse_request(RequestKind.BLEND, sides)


async def test_inputs_are_read_concurrently_and_keep_their_order(reader, blend, monkeypatch):
    read_all, barrier = reader.read_all, asyncio.Barrier(2)

    async def read_after_barrier(*links):
        await asyncio.wait_for(barrier.wait(), 10)
        return await read_all(*links)

    monkeypatch.setattr(reader, "read_all", read_after_barrier)
    request = await read_links(blend, reader, has_all_uris)
    assert [seed_input.playlist.title for seed_input in request.inputs] == ["Ana", "Bo"]


async def test_failed_input_cancels_the_other_reads(reader, blend, monkeypatch):
    async def fail_or_hang(links, _):
        if links == blend.inputs[1].links:
            raise PlayrecError("It is gone.")
        await asyncio.Event().wait()

    monkeypatch.setattr(reader, "read_all", fail_or_hang)
    tasks_before = asyncio.all_tasks()
    with pytest.raises(PlayrecError, match="It is gone"):
        await read_links(blend, reader, has_all_uris)
    assert asyncio.all_tasks() == tasks_before


async def test_link_limit_applies_across_inputs(services, reader):
    side = " ".join(f"https://www.deezer.com/track/{n + 1}" for n in range(MAX_LINKS // 2 + 1))
    with pytest.raises(PlayrecError, match=f"more than {MAX_LINKS} links"):
        await read_links(parse_request(RequestKind.BLEND, [side, side]), reader, has_all_uris)
    assert services.deezer.requests == []
