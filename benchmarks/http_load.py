"""The real `playrec serve` process under load, on loopback.

    python -m benchmarks.http_load --db playrec.duckdb

It sends sequential requests, interleaved with the same call in Python, and then runs concurrent
clients while the catalog is replaced. It works on a copy, and exits with 1 if a request fails.
"""

import asyncio
import itertools
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Annotated

import aiohttp
import duckdb
import typer

from benchmarks.bot_load import SEED_COUNT, SEED_LISTS_SQL, WARM_UP_COUNT, swap_in_copy
from benchmarks.commands import TRAINED_CATALOG
from benchmarks.data.dataset import Dataset
from benchmarks.measurements import Recorder
from benchmarks.serving import open_catalog
from tests.server.process import start_server

REQUEST_COUNT = 200
CLIENT_COUNT = 20
LOAD_SECONDS = 60
SUMMARY = """\
One at a time: {response:.4f} s over HTTP and {call:.4f} s in Python; overhead {overhead:.4f} s.
During a catalog swap: {answered} answered, {failed} failed. The slowest took {slowest:.2f} s."""


async def send_request(session: aiohttp.ClientSession, seeds: list[str]) -> tuple[bool, float]:
    """Request a list for `seeds`, and return whether it came, and the latency in seconds."""
    start = perf_counter()
    try:
        async with session.post("/api/recommend", json={"seeds": seeds}) as response:
            await response.read()
            is_answered = response.ok
    except (aiohttp.ClientError, TimeoutError):
        is_answered = False
    return is_answered, perf_counter() - start


async def measure_sequential(
    session: aiohttp.ClientSession, catalog_path: Path, seed_lists: Iterator[list[str]], count: int
) -> dict[str, float]:
    """Return the median latency of `count` requests and direct calls, and of their differences."""
    pairs = []
    with open_catalog(catalog_path) as catalog:
        for seeds in itertools.islice(seed_lists, WARM_UP_COUNT + count):
            start = perf_counter()
            catalog.recommend(seeds)
            call_seconds = perf_counter() - start
            is_answered, response_seconds = await send_request(session, seeds)
            if not is_answered:
                raise SystemExit(f"The server did not answer the seeds {seeds}.")
            pairs.append((call_seconds, response_seconds, response_seconds - call_seconds))
    medians = map(median, zip(*pairs[WARM_UP_COUNT:], strict=True))
    return dict(zip(("call", "response", "overhead"), medians, strict=True))


async def measure_swap(
    session: aiohttp.ClientSession,
    catalog_path: Path,
    seed_lists: Iterator[list[str]],
    seconds: int,
) -> dict[str, float]:
    """Run CLIENT_COUNT clients for `seconds`, and replace `catalog_path` a third of the way in."""
    deadline, results = perf_counter() + seconds, []

    async def run_client() -> None:
        while perf_counter() < deadline:
            results.append(await send_request(session, next(seed_lists)))

    async def swap_catalog() -> None:
        await asyncio.sleep(seconds / 3)
        await swap_in_copy(catalog_path)
        if perf_counter() > deadline:
            raise SystemExit("The clients finished before the swap: raise --seconds.")

    await asyncio.gather(swap_catalog(), *(run_client() for _ in range(CLIENT_COUNT)))
    answered_count = sum(is_answered for is_answered, _ in results)
    return {
        "answered": answered_count,
        "failed": len(results) - answered_count,
        "slowest": max(latency for _, latency in results),
    }


async def measure_server(db: Path, request_count: int, seconds: int) -> dict[str, float]:
    """Serve a copy of `db`; measure `request_count` sequential requests, and `seconds` of load."""
    with duckdb.connect(db, read_only=True) as reader:
        rows = reader.execute(SEED_LISTS_SQL, {"seeds": SEED_COUNT}).fetchall()
    seed_lists = itertools.cycle(seeds for (seeds,) in rows)
    with tempfile.TemporaryDirectory(dir=db.absolute().parent) as directory:
        copy = shutil.copyfile(db, Path(directory, "catalog.duckdb"))
        # All of the clients have one address, and so would share one rate limit.
        with start_server(copy, copy.parent, http_rate_limit=10**9) as server:
            async with aiohttp.ClientSession(server.url) as session:
                results = await measure_sequential(session, copy, seed_lists, request_count)
                results |= await measure_swap(session, copy, seed_lists, seconds)
            server.wait_for_log("Loaded the new catalog")
    print(SUMMARY.format_map(results), file=sys.stderr)
    return results


def measure_http_load(_dataset: Dataset, recorder: Recorder) -> None:
    """Run the stage `http`, which fails if any request does."""
    catalog_path = recorder.directory / TRAINED_CATALOG
    results = asyncio.run(measure_server(catalog_path, REQUEST_COUNT, LOAD_SECONDS))
    recorder.record(results)
    if results["failed"]:
        raise SystemExit(f"{results['failed']} requests failed during the catalog swap.")


def main(
    db: Annotated[Path, typer.Option(exists=True, help="Any trained catalog.")],
    requests: Annotated[int, typer.Option(min=1, help="Timed one at a time.")] = REQUEST_COUNT,
    seconds: Annotated[int, typer.Option(min=1, help="The duration of the load.")] = LOAD_SECONDS,
) -> None:
    """Run the real server under load."""
    sys.exit(1 if asyncio.run(measure_server(db, requests, seconds))["failed"] else 0)


if __name__ == "__main__":
    typer.run(main)
