"""Adds a service's metadata for tracks that are in the catalog."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from playrec_db.loading.sources import add_source, find_source_ids
from playrec_db.storage.derivation.pipeline import Change, derive_catalog
from playrec_db.storage.scratch import scratch_space
from playrec_db.storage.sql import run_script


def add_metadata(connection: DuckDBPyConnection, name: str, rows: pa.Table) -> None:
    """Add `rows` to the source `name`, which only fills null values and retains no track.

    `rows` has `lookup`, `identifier` and any other columns of stored.service_facts.
    """
    source_id = max(find_source_ids(connection, [name]), default=None)
    source_id = source_id or add_source(connection, name, describes_only=True)
    with scratch_space(connection):
        connection.register("given_facts", rows)
        run_script(connection, "queries/load/sources/store_service_facts", source_id=source_id)
    derive_catalog(connection, Change.APPENDED)
