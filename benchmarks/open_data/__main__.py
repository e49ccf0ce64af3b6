"""`python -m benchmarks.open_data`: time `playrec setup` against mock servers."""

import asyncio
import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import psutil
import typer
from aiohttp import web

from benchmarks.open_data.server import build_environment, build_routes, build_storage_routes
from benchmarks.open_data.storage_host import SignedUrls
from benchmarks.stages import run_in_subprocess

_SAMPLE_SECONDS = 0.1


def measure_command(
    scale: Annotated[float, typer.Option(min=0.001, help="1 is the real size.")] = 1,
    days: Annotated[int, typer.Option(min=1, help="How many daily dumps to generate.")] = 7,
    directory: Annotated[Path, typer.Option("--folder", help="Where the files are kept.")] = Path(
        ".bench/open"
    ),
    command: Annotated[str, typer.Option(help="Any but setup runs on its catalog.")] = "setup",
) -> None:
    """Print each line of the command, with the time so far and the peak memory since the last."""
    data_directory, catalog_directory = directory / f"{scale:g}", directory / f"{scale:g}-catalog"
    if not (data_directory / "spotify_playlists.zip").exists():
        succeeded, _ = run_in_subprocess(
            "benchmarks.open_data.generate:generate_files", data_directory, scale, days
        )
        if not succeeded:
            shutil.rmtree(data_directory)
            sys.exit(f"Generating {data_directory} failed: see the error above.")
    if command.split()[0] == "setup":
        shutil.rmtree(catalog_directory, ignore_errors=True)
    sys.exit(
        asyncio.run(
            _serve_and_run(data_directory, catalog_directory / "playrec.duckdb", command.split())
        )
    )


async def _start_server(route_table: list[web.AbstractRouteDef]) -> tuple[web.AppRunner, str]:
    """Serve `route_table` on a free loopback port, and return the server and its URL."""
    app = web.Application()
    app.add_routes(route_table)
    server = web.AppRunner(app, access_log=None)
    await server.setup()
    await web.TCPSite(server, "127.0.0.1", 0).start()
    return server, f"http://127.0.0.1:{server.addresses[0][1]}"


async def _serve_and_run(data_directory: Path, catalog: Path, arguments: list[str]) -> int:
    signed_urls = SignedUrls()
    storage, signed_urls.origin = await _start_server(
        build_storage_routes(data_directory, signed_urls)
    )
    server, url = await _start_server(build_routes(data_directory, signed_urls))
    settings = build_environment(url)
    start_time, cpu_before = time.perf_counter(), _get_child_cpu_seconds()
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-u", "-m", "playrec_db", *arguments, "--db", catalog),
        env=os.environ | settings,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    samples = [(0.0, 0)]
    sampler = asyncio.create_task(_sample_usage(process.pid, samples))
    sample_offset = 0
    print(" time    CPU   memory")
    async for line in process.stdout:
        peak, sample_offset = max(rss for _, rss in samples[sample_offset:]), len(samples) - 1
        usage = (
            f"{time.perf_counter() - start_time:3.0f} s {samples[-1][0]:4.0f} s "
            f"{peak / 1e9:5.2f} GB"
        )
        print(usage, line.decode().rstrip(), flush=True)
    code = await process.wait()
    sampler.cancel()
    await server.cleanup()
    await storage.cleanup()
    print(
        f"\n{time.perf_counter() - start_time:.0f} s in all, "
        f"{_get_child_cpu_seconds() - cpu_before:.0f} s "
        f"of CPU, {max(rss for _, rss in samples) / 1e9:.2f} GB at the peak. "
        f"The catalog takes {catalog.stat().st_size / 1e9 if catalog.exists() else 0:.2f} GB."
    )
    return code


async def _sample_usage(pid: int, samples: list[tuple[float, int]]) -> None:
    """Keep appending the CPU time and memory of the process tree of `pid` to `samples`."""
    while True:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            process_tree = [parent, *parent.children(recursive=True)]
            seconds = sum(sum(child.cpu_times()[:4]) for child in process_tree)
            samples.append((seconds, sum(child.memory_info().rss for child in process_tree)))
        await asyncio.sleep(_SAMPLE_SECONDS)


def _get_child_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


if __name__ == "__main__":
    typer.run(measure_command)
