"""Finds and adds rows of the table sources."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Any
from zlib import crc32

from duckdb import DuckDBPyConnection

from playrec_db.errors import PlayrecError
from playrec_db.storage.sql import read_sql


def find_sources(connection: DuckDBPyConnection, selectors: Sequence[str]) -> dict[int, str]:
    """Return the name of each source in `selectors`, which are ids, paths, names or patterns."""
    # `path_hashes` is absent from a catalog of an earlier format, which this may be.
    rows = connection.sql("from sources order by source_id").to_arrow_table().to_pylist()
    sources = {row["source_id"]: row for row in rows}
    matched_ids = {
        source_id for selector in selectors for source_id in _match_sources(sources, selector)
    }
    return {source_id: sources[source_id]["name"] for source_id in sorted(matched_ids)}


def _match_sources(sources: Mapping[int, Mapping[str, Any]], selector: str) -> list[int]:
    if selector.isascii() and selector.isdigit() and int(selector) in sources:
        return [int(selector)]
    absolute_path, suffix = hash_path(os.path.abspath(selector)), hash_path(selector)  # noqa: PTH100
    paths_by_id = {
        source_id: source.get("path_hashes") or suffix
        for source_id, source in sources.items()
        if source["name"] == PurePath(selector).name
    }
    is_bare_name = len(suffix) == 1
    matches = [
        source_id
        for source_id, path in paths_by_id.items()
        if path == absolute_path and not is_bare_name
    ] or [source_id for source_id, path in paths_by_id.items() if path[-len(suffix) :] == suffix]
    if len(matches) == 1:
        return matches
    if paths_by_id:
        choices = ", ".join(
            f"{source_id} (loaded {sources[source_id]['loaded_at']:%Y-%m-%d %H:%M})"
            for source_id in matches or paths_by_id
        )
        problem = "names several sources" if matches else "is not the path of a source of that name"
        raise PlayrecError(f"{selector!r} {problem}: give one of the ids {choices}.")
    matches = [key for key, source in sources.items() if fnmatchcase(source["name"], selector)]
    if not matches:
        raise PlayrecError(f"There is no source {selector!r}: `playrec sources` lists them.")
    return matches


def hash_path(path: str) -> list[int]:
    """Return a hash of each component of `path`, whose directories may be named after people."""
    return [crc32(os.fsencode(part)) for part in PurePath(path).parts]


def has_plays(connection: DuckDBPyConnection, source_ids: Sequence[int]) -> bool:
    """Return whether any of `source_ids` is a listening history."""
    query = read_sql("queries/load/sources/has_plays")
    return connection.execute(query, {"source_ids": list(source_ids)}).fetchall() == [(True,)]


def find_source_ids(connection: DuckDBPyConnection, names: Sequence[str]) -> list[int]:
    """Return the ids of the sources whose name is in `names`."""
    query = "select source_id from sources where list_contains(?::varchar[], name)"
    return [source_id for (source_id,) in connection.execute(query, [list(names)]).fetchall()]


def add_source(connection: DuckDBPyConnection, name: str, describes_only: bool = False) -> int:
    """Insert the source `name` and return its id. With `describes_only`, it retains no track."""
    values = {"name": name, "loaded_at": get_utc_now(), "describes_only": describes_only}
    [(source_id,)] = connection.execute(read_sql("queries/load/sources/add"), values).fetchall()
    return int(source_id)


def get_utc_now() -> datetime:
    """Return the current time as naive UTC, the form that the catalog stores."""
    return datetime.now(UTC).replace(tzinfo=None)
