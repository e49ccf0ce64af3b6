"""The real `playrec bot` process under load, against a simulated Discord on loopback.

    python -m benchmarks.bot_load --db playrec.duckdb

It sends sequential requests, interleaved with the same call in Python, and then bursts of
concurrent requests from different members until a retrained catalog has been swapped in. It works
on a copy, and exits with 1 if a request fails or a heartbeat is missed.
"""

import asyncio
import itertools
import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import duckdb
import typer

from benchmarks.serving import open_catalog
from playrec_db.sources.references import Playlist, TrackRef
from tests.fakes.discord_api import FakeDiscord

# Eighty times Discord's heartbeat rate, so that a short stall is detected.
HEARTBEAT_SECONDS = 0.5
TIMEOUT_SECONDS = 120
SEED_COUNT = 25
WARM_UP_COUNT = 10
REQUEST_COUNT = 100
BURST_SIZE = 200
SUMMARY = """\
One at a time: {reply:.4f} s from message to reply, and {call:.4f} s for the call in Python.
In bursts: {answered} answered, {told to wait} told to wait, {failed} failed.
The slowest took {slowest:.2f} s. Heartbeats missed: {missed}. Peak memory: {megabytes:.0f} MB."""
SEED_LISTS_SQL = Path(__file__).with_name("bot_seeds.sql").read_text()


class LoadGenerator:
    """Sends each request as a new member, seeded with a catalog playlist's first tracks."""

    def __init__(self, discord: FakeDiscord, catalog: Path) -> None:
        self.discord = discord
        self._ids = itertools.count(1_000)
        with duckdb.connect(catalog, read_only=True) as reader:
            rows = reader.execute(SEED_LISTS_SQL, {"seeds": SEED_COUNT}).fetchall()
        self.seed_lists: Iterator[list[str]] = itertools.cycle(seeds for (seeds,) in rows)

    async def send_request(self, seeds: list[str]) -> tuple[str, float]:
        """Send a request for `seeds`, and return its outcome and its latency in seconds."""
        pending_reply = self.discord.send_message(next(self._ids), "!recommend " + "\n".join(seeds))
        start = time.perf_counter()
        try:
            outcome = classify_reply(await asyncio.wait_for(pending_reply, TIMEOUT_SECONDS))
        except TimeoutError:
            outcome = "failed"
        return outcome, time.perf_counter() - start

    async def send_burst(self, size: int) -> list[tuple[str, float]]:
        """Send `size` concurrent requests, and return the outcome and latency of each."""
        return await asyncio.gather(
            *(self.send_request(next(self.seed_lists)) for _ in range(size))
        )


def classify_reply(reply: dict[str, Any]) -> str:
    """Return whether `reply` is an answer, a busy notice or a failure."""
    if reply.get("embeds") and reply.get("components"):
        return "answered"
    return "told to wait" if "busy" in (reply.get("content") or "") else "failed"


async def measure_sequential(
    generator: LoadGenerator, catalog: Path, request_count: int
) -> dict[str, float]:
    """Return the median latency of `request_count` sequential requests and direct calls."""
    call_seconds, replies = [], []
    with open_catalog(catalog) as reader:
        for seeds in itertools.islice(generator.seed_lists, WARM_UP_COUNT + request_count):
            playlist = Playlist(tuple(map(TrackRef.parse, seeds)))
            start = time.perf_counter()
            reader.recommend(playlist)
            call_seconds.append(time.perf_counter() - start)
            replies.append(await generator.send_request(seeds))
            # The bot stores a list after sending it, which must not overlap the direct call.
            await asyncio.sleep(0.02)
    if any(outcome != "answered" for outcome, _ in replies):
        raise SystemExit("The bot did not answer a sequential request: see its log above.")
    reply_seconds = [seconds for _, seconds in replies]
    return {
        "call": median(call_seconds[WARM_UP_COUNT:]),
        "reply": median(reply_seconds[WARM_UP_COUNT:]),
    }


async def retrain_catalog(catalog: Path) -> None:
    """Run `playrec train` on `catalog`."""
    command = (sys.executable, "-m", "playrec_db", "train", "--db", str(catalog))
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdout=pipe, stderr=pipe)
    _, log = await process.communicate()
    if process.returncode:
        raise SystemExit(f"The retrain failed: {log.decode()}")


async def swap_in_copy(catalog: Path) -> None:
    """Replace `catalog` atomically with a copy of itself."""
    copy = await asyncio.to_thread(shutil.copyfile, catalog, catalog.with_name("next.duckdb"))
    copy.replace(catalog)


async def measure_bursts(
    generator: LoadGenerator, catalog: Path, burst: int, train: bool
) -> dict[str, float]:
    """Send bursts of `burst` requests while `catalog` is replaced, by a retrain if `train`."""
    heartbeats = generator.discord.heartbeats
    heartbeats[:] = [time.perf_counter()]
    swap = asyncio.create_task((retrain_catalog if train else swap_in_copy)(catalog))
    replies = []
    while not swap.done():
        replies += await generator.send_burst(burst)
    await swap
    replies += await generator.send_burst(burst)

    outcomes = Counter(outcome for outcome, _ in replies)
    intervals = itertools.pairwise([*heartbeats, time.perf_counter()])
    missed = sum(later - earlier > 2 * HEARTBEAT_SECONDS for earlier, later in intervals)
    counts = {outcome: outcomes[outcome] for outcome in ("answered", "told to wait", "failed")}
    return counts | {"slowest": max(seconds for _, seconds in replies), "missed": missed}


def read_peak_memory(process_id: int) -> float:
    """Return the peak resident memory of `process_id` in bytes, or NaN outside Linux."""
    status = Path(f"/proc/{process_id}/status")
    peak = status.exists() and re.search(r"VmHWM:\s*(\d+)", status.read_text())
    return 1024 * int(peak[1]) if peak else float("nan")


async def measure_bot(
    db: Path, train: bool, requests: int = REQUEST_COUNT, burst: int = BURST_SIZE
) -> dict[str, float]:
    """Run the bot on a copy of `db`, and return the results of sequential and burst requests."""
    discord = FakeDiscord(HEARTBEAT_SECONDS)
    await discord.start()
    with tempfile.TemporaryDirectory(dir=db.parent) as directory:
        copy = shutil.copyfile(db, Path(directory, "catalog.duckdb"))
        generator = LoadGenerator(discord, copy)
        # Override the environment: use a private store, and make no Spotify requests.
        isolated_settings = {"memory_url": "", "spotify_client_id": "", "spotify_embed": False}
        isolated_settings["spotify_token_file"] = copy.with_name("no-token.json")
        bot = await discord.run_playrec("bot", db=copy, stderr=None, **isolated_settings)
        try:
            await asyncio.wait_for(discord.connected.wait(), TIMEOUT_SECONDS)
            results = await measure_sequential(generator, copy, requests)
            results |= await measure_bursts(generator, copy, burst, train)
            results["peak"] = read_peak_memory(bot.pid)
        finally:
            if bot.returncode is None:
                bot.terminate()
            await bot.wait()
            await discord.stop()
    print(SUMMARY.format_map(results | {"megabytes": results["peak"] / 1e6}), file=sys.stderr)
    return results


def main(
    db: Annotated[Path, typer.Option(exists=True, help="Any trained catalog.")],
    requests: Annotated[int, typer.Option(min=1, help="Timed one at a time.")] = REQUEST_COUNT,
    burst: Annotated[int, typer.Option(min=1, help="Requests at once.")] = BURST_SIZE,
    train: Annotated[bool, typer.Option(help="Swap in a retrained catalog, or a copy.")] = True,
) -> None:
    """Run the real bot under load, against a simulated Discord."""
    results = asyncio.run(measure_bot(db, train, requests, burst))
    sys.exit(1 if results["failed"] or results["missed"] else 0)


if __name__ == "__main__":
    typer.run(main)
