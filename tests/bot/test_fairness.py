"""One member's slow requests never occupy every worker."""

import asyncio
import threading
from contextlib import closing

import pytest

from bot.workers import Workers
from playrec_db.sources.files import read_attachments
from tests.bot.chat import parse_songs


class Blocker:
    """Holds each call of a catalog method whose arguments mention `marker`, until released."""

    def __init__(self, monkeypatch, catalog, marker, method_names):
        self.call_count = 0
        self.released = threading.Event()
        for name in method_names:
            monkeypatch.setattr(catalog, name, self._wrap(getattr(catalog, name), marker))

    def _wrap(self, method, marker):
        def call(*arguments):
            if marker in repr(arguments[0]):
                self.call_count += 1
                self.released.wait()
            return method(*arguments)

        return call


async def wait_until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


def send_message(chat, member, text):
    """Deliver `text` without waiting for the bot."""
    chat.env.backend.create_message(chat.channel.id, member.id, text)


@pytest.mark.parametrize(
    ("worker_count", "commands", "method_names"),
    [
        (2, ["recommend Toto", "similar Toto - Africa"], ["answer"]),
        (1, ["profile Toto", "artists Toto"], ["profile", "find_artists"]),
        (2, ["search Toto", "like Toto - Africa"], ["search", "find_song"]),
        # This work follows the reply, so the limit on queued requests does not cover it.
        (2, ["recommend Toto; Qwxz - Vvv"] * 2, ["find_unknown_artists"]),
    ],
)
async def test_blocked_member_does_not_delay_another(
    start_chat, monkeypatch, worker_count, commands, method_names
):
    async with start_chat(workers=worker_count) as chat:
        blocker = Blocker(monkeypatch, chat.env.bot.catalog, "Toto", method_names)
        try:
            for command in commands:
                send_message(chat, chat.ann, f"!{command}")
            await wait_until(lambda: blocker.call_count)
            send_message(chat, chat.bob, "!mood party count:3")
            await wait_until(lambda: len(parse_songs(chat.channel.last_message)) == 3)
            assert blocker.call_count == 1
        finally:
            blocker.released.set()
        await chat.env.settle()
        assert blocker.call_count >= len(commands)


async def test_one_member_occupies_one_file_reader(chat, monkeypatch):
    active_count = max_active_count = 0

    async def read_counted(files):
        nonlocal active_count, max_active_count
        active_count += 1
        max_active_count = max(max_active_count, active_count)
        try:
            return await read_attachments(files)
        finally:
            active_count -= 1

    monkeypatch.setattr("bot.service.read_attachments", read_counted)
    for _ in range(2):
        attachments = chat.env.backend.store_attachments(
            chat.channel.id, [("mix.txt", b"Toto - Africa")]
        )
        chat.env.backend.create_message(
            chat.channel.id, chat.ann.id, "!recommend", attachments=attachments
        )
    await chat.env.settle()
    assert sum(bool(parse_songs(message)) for message in chat.channel.history()) == 2
    assert max_active_count == 1


async def test_completion_runs_one_job_per_member_and_drops_superseded_ones():
    released = threading.Event()
    with closing(Workers(2)) as workers:
        jobs = [lambda index=index: released.wait() and [index] for index in range(50)]
        flood = asyncio.gather(*(workers.run_completion(1, job) for job in jobs))
        try:
            other = asyncio.create_task(workers.run_completion(2, lambda: ["other"]))
            assert await asyncio.wait_for(other, 60) == ["other"]
        finally:
            released.set()
        assert await flood == [[0], *[[]] * 48, [49]]
