"""Finds the daily dumps of listens, and extracts their Parquet files."""

import re
import shutil
import tarfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from http import HTTPStatus
from pathlib import Path
from statistics import median_high

from playrec_db.sources.http.client import ServiceError, open_session
from playrec_db.sources.http.downloads import IDENTITY_ENCODING, DownloadClient, RemoteFile

FILE_PREFIX = "listenbrainz-spark-dump-"
_HOST_NAME = "ListenBrainz's file server"
_MAX_MEGABYTES = 5000
# ListenBrainz keeps 30 dump directories. A mirror may keep more.
_MAX_DAYS = 90
# A dump below this fraction of the median size is treated as incomplete.
_MIN_SIZE_RATIO = 0.1

_DUMP_DIRECTORY = re.compile(rb"listenbrainz-dump-(\d{1,9}-(\d{8})-\d{6}-incremental)/?[\"']")
_SHA256 = re.compile(rb"\s*([0-9a-f]{64})\b")


@dataclass(frozen=True, slots=True)
class Dump:
    """One day's archive of listens."""

    # The date of the listens. The dump is created at the start of the next day.
    day: date
    size: int
    file: RemoteFile

    @property
    def file_name(self) -> str:
        return self.file.url.rpartition("/")[2]


async def find_dumps(base_url: str, days: int) -> list[Dump]:
    """Return up to `days` complete dumps under `base_url`, one per day, newest first."""
    async with open_session() as session:
        client = DownloadClient(session, _HOST_NAME, base_url)
        urls_by_day = await _list_dump_urls(client, f"{base_url}/incremental/")
        # A day can also have a near-empty dump, which only its size identifies.
        largest_by_day = {
            day: max([(await _fetch_size(client, url), url) for url in urls_by_day[day]])
            for day in sorted(urls_by_day, reverse=True)[:_MAX_DAYS]
        }
        median_size = median_high([size for size, _ in largest_by_day.values()] or [0])
        dumps: list[Dump] = []
        for day, (size, url) in largest_by_day.items():
            is_included = len(dumps) < days and size > median_size * _MIN_SIZE_RATIO
            if is_included and (sha256 := await _fetch_checksum(client, url)):
                dumps.append(Dump(day, size, RemoteFile(_HOST_NAME, url, _MAX_MEGABYTES, sha256)))
    if not dumps:
        raise ServiceError(f"{base_url}/incremental/ lists no finished dump")
    return dumps


def extract_parquet_files(archive: Path, output_directory: Path) -> list[Path]:
    """Extract the Parquet files of `archive` into `output_directory`, named by index."""
    paths: list[Path] = []
    with tarfile.open(archive, "r:") as members:
        for member in members:
            if member.isfile() and member.name.endswith(".parquet"):
                content = members.extractfile(member)
                assert content
                paths.append(output_directory / f"{len(paths)}.parquet")
                with paths[-1].open("wb") as output_file:
                    shutil.copyfileobj(content, output_file)
    return paths


async def _list_dump_urls(client: DownloadClient, index_url: str) -> dict[date, set[str]]:
    index = await client.fetch(index_url)
    if index.status != HTTPStatus.OK:
        raise client.build_status_error(index.status)
    urls = defaultdict(set)
    for match in _DUMP_DIRECTORY.finditer(index.body):
        stem, created_on = match[1].decode(), match[2].decode()
        with suppress(ValueError, OverflowError):
            day = date.fromisoformat(created_on) - timedelta(days=1)
            urls[day].add(f"{index_url}listenbrainz-dump-{stem}/{FILE_PREFIX}{stem}.tar")
    return urls


async def _fetch_size(client: DownloadClient, url: str) -> int:
    """Return the size in bytes of the file at `url`, or 0 if it does not exist yet."""
    response = await client.fetch(url, method="HEAD", headers=IDENTITY_ENCODING)
    if response.status == HTTPStatus.NOT_FOUND:
        return 0
    if response.status != HTTPStatus.OK:
        raise client.build_status_error(response.status)
    return int(response.headers.get("Content-Length", 0))


async def _fetch_checksum(client: DownloadClient, url: str) -> str | None:
    """Return the SHA-256 of the dump at `url`, or None if it is not published yet."""
    response = await client.fetch(f"{url}.sha256")
    match = _SHA256.match(response.body.lower()) if response.status == HTTPStatus.OK else None
    return match[1].decode() if match else None
