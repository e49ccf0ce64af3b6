"""Fetches missing track metadata from services, and adds it to the catalog.

Fetching can take hours, so it holds no lock on the catalog. Each batch of responses is saved at
once, in one cache file per service next to the catalog.
"""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import cast

import duckdb
import msgspec
import pyarrow as pa

from playrec_db.errors import PlayrecError
from playrec_db.loading.metadata import add_metadata
from playrec_db.loading.retraining import retrain_if_needed
from playrec_db.open_data.dataset_info import DATASET_INFO, LISTENBRAINZ_API_STEPS, OpenDataSettings
from playrec_db.open_data.progress import Progress
from playrec_db.sources import reccobeats
from playrec_db.sources.blocking import run_blocking
from playrec_db.sources.files.columns import TRACK_FIELDS
from playrec_db.sources.http.batching import BatchHttpClient, fetch_in_batches
from playrec_db.sources.http.client import HttpClient, ServiceError, open_session
from playrec_db.sources.listenbrainz import recordings
from playrec_db.sources.services.providers import listenbrainz
from playrec_db.sources.services.settings import LinkSettings
from playrec_db.storage.atomic_write import connect_writable
from playrec_db.storage.attach import attach
from playrec_db.storage.sql import read_sql, run_script
from playrec_db.storage.writer import open_draft

# Cached responses expire, since the services add songs.
_CACHE_TTL = timedelta(days=90)


@dataclass(frozen=True, slots=True)
class _Lookup:
    dataset: str
    service: str
    # The cache table, whose first column is the lookup key.
    table: str
    label: str
    url: str
    interval: float
    batch_size: int
    fetch: Callable[[HttpClient, str, Sequence[str]], Awaitable[Mapping[str, msgspec.Struct]]]


def run_lookups(db: Path, limits: Mapping[str, int | None], progress: Progress) -> list[str]:
    """Enrich `db`, and return the error message of each failed lookup.

    `limits` maps each dataset to its maximum track count. After a KeyboardInterrupt, the responses
    received so far are still added.
    """
    failures = []
    selected_lookups = [lookup for lookup in _build_lookups() if lookup.dataset in limits]
    for service, group in groupby(selected_lookups, lambda lookup: lookup.service):
        lookups = list(group)
        with _open_response_cache(service, db) as cache:
            try:
                for lookup in lookups:
                    try:
                        cache.fetch_missing(lookup, limits[lookup.dataset], progress)
                    except ServiceError as error:
                        failures.append(f"{lookup.label}: {error}")
            except KeyboardInterrupt:
                cache.add_to_catalog(lookups, progress)
                raise
            cache.add_to_catalog(lookups, progress)
    return failures


def _build_lookups() -> list[_Lookup]:
    """Return the lookups in dependency order: ReccoBeats is queried by ListenBrainz's ids."""
    link_settings, settings = cast(listenbrainz.Settings, LinkSettings()), OpenDataSettings()
    api = link_settings.listenbrainz_api_url, link_settings.listenbrainz_interval
    labs = link_settings.listenbrainz_labs_url, link_settings.listenbrainz_interval
    metadata = *api, recordings.METADATA_BATCH_SIZE, recordings.fetch_metadata
    ids = *labs, recordings.SPOTIFY_ID_BATCH_SIZE, recordings.fetch_spotify_ids
    features = (
        *(settings.reccobeats_url, settings.reccobeats_interval),
        *(reccobeats.FEATURE_BATCH_SIZE, reccobeats.fetch_features),
    )
    return [
        _Lookup("genres", "ListenBrainz", "recordings", "Genres, years and ISRCs", *metadata),
        _Lookup("spotify-ids", "ListenBrainz", "spotify_ids", "Spotify ids", *ids),
        _Lookup("features", "ReccoBeats", "answers", "Audio features", *features),
        _Lookup("features", "ReccoBeats", "isrc_answers", "Audio features by ISRC", *features),
    ]


class _ResponseCache:
    def __init__(self, service: str, db: Path, connection: duckdb.DuckDBPyConnection) -> None:
        self._source_name, self._db, self._connection = service.lower(), db, connection
        self._sql_directory = f"queries/enrich/{self._source_name}"
        self._rejected_counts: Counter[tuple[str, str]] = Counter()
        expiry = (datetime.now(UTC) - _CACHE_TTL).timestamp()
        run_script(connection, f"{self._sql_directory}/create_cache", expired_before=expiry)

    def fetch_missing(self, lookup: _Lookup, limit: int | None, progress: Progress) -> None:
        """Fetch `lookup` for the `limit` most popular tracks that have no cached response."""
        with self._attach_catalog() as connection:
            connection.sql(read_sql(f"{self._sql_directory}/uncached_{lookup.table}")).create_view(
                "uncached"
            )
            most_popular = connection.execute(
                read_sql("queries/enrich/top_keys"), {"max_keys": limit}
            )
            keys = list(most_popular.fetchnumpy()["key"])
            connection.execute("drop view uncached")
        if not keys:
            return
        minutes = len(keys) / lookup.batch_size * lookup.interval / 60
        progress.say(
            f"{lookup.label}: asking {lookup.service} about {len(keys):,} tracks"
            + (f", for {minutes:,.0f} min or more." if minutes >= 1 else ".")
            + f"\n  Terms: {DATASET_INFO[lookup.dataset].terms}"
        )
        run_blocking(self._fetch_keys(lookup, keys, progress))

    async def _fetch_keys(self, lookup: _Lookup, keys: Sequence[str], progress: Progress) -> None:
        requested_count = found_count = 0
        self._rejected_counts.clear()
        try:
            async with open_session() as session:
                host = BatchHttpClient(session, lookup.service, lookup.url)
                host.interval = lookup.interval
                host.requires_contact = lookup.dataset in LISTENBRAINZ_API_STEPS
                fetch_batch = partial(lookup.fetch, host, lookup.url)
                progress.count(lookup.label, requested_count, len(keys))
                async for batch, results in fetch_in_batches(fetch_batch, keys, lookup.batch_size):
                    self._save_responses(lookup.table, {key: results.get(key) for key in batch})
                    requested_count += len(batch)
                    found_count += sum(key in results for key in batch)
                    progress.count(lookup.label, requested_count, len(keys))
        finally:
            if requested_count:
                progress.report(
                    f"{lookup.label}: {lookup.service} knew {found_count:,} of the "
                    f"{requested_count:,} that it was asked about."
                )
            for (field, reason), count in self._rejected_counts.items():
                progress.report(f"  Left out {count:,} {field} value{'s' * (count > 1)}: {reason}")

    def _save_responses(self, table: str, responses: Mapping[str, msgspec.Struct | None]) -> None:
        _, _, *fields = self._connection.table(table).columns
        columns = {
            "lookup_key": list(responses),
            "fetched_at": [datetime.now(UTC)] * len(responses),
        } | {
            field: [
                self._validate_value(field, getattr(response, field, None))
                for response in responses.values()
            ]
            for field in fields
        }
        self._connection.from_arrow(pa.table(columns)).insert_into(table)

    def _validate_value(self, field: str, value: object) -> object:
        """Return `value`, or None if it is a number outside the range of `field`."""
        if not isinstance(value, int | float):
            return value
        try:
            return TRACK_FIELDS[field].parse(repr(value))
        except ValueError as reason:
            self._rejected_counts[field, str(reason)] += 1
            return None

    def add_to_catalog(self, lookups: Sequence[_Lookup], progress: Progress) -> None:
        """Add the cached responses to `lookups` that the catalog lacks."""
        with self._attach_catalog() as connection:
            tables = {"lookups": [lookup.table for lookup in lookups]}
            query = read_sql(f"{self._sql_directory}/to_load")
            responses = connection.sql(query, params=tables).to_arrow_table()
        if not len(responses):
            return
        progress.count("Adding the answers", 0, None)
        try:
            with open_draft(self._db) as draft:
                add_metadata(draft.connection, self._source_name, responses)
                retrain_if_needed(draft)
        except PlayrecError as error:
            raise PlayrecError(f"{error} What was fetched is kept for the next run.") from None

    @contextmanager
    def _attach_catalog(self) -> Iterator[duckdb.DuckDBPyConnection]:
        attach(self._connection, self._db, "catalog")
        try:
            self._connection.execute(read_sql(f"{self._sql_directory}/incomplete_tracks"))
            yield self._connection
        finally:
            self._connection.execute("detach catalog")


@contextmanager
def _open_response_cache(service: str, db: Path) -> Iterator[_ResponseCache]:
    path = db.with_name(f"{db.name}.{service.lower()}")
    try:
        with connect_writable(path) as connection:
            yield _ResponseCache(service, db, connection)
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        if "lock on file" in str(error) or "another process" in str(error):
            raise PlayrecError(
                f"Another `playrec enrich` is using {path}: wait until it exits."
            ) from None
        cause = str(error).partition("\n")[0]
        raise PlayrecError(
            f"Responses cannot be cached in {path} ({cause}): free disk space or, if the file "
            "is damaged, delete it."
        ) from None
