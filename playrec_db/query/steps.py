"""Runs a SQL pipeline as separate queries that exchange relations as JSON.

DuckDB 2 plans a prepared statement again at every execution if it scans a table, and planning the
text macros costs far more than executing them. So they run in steps that scan no table, whose plans
are reused, with simple table lookups between them.
"""

from playrec_db.storage.queries import Queries


def fetch_relations(queries: Queries, name: str, /, **values: str) -> dict[str, str]:
    """Run the query `name` with `values`, and return its JSON arrays of rows, by relation name."""
    return {relation: rows or "[]" for relation, rows in queries.fetch_rows(name, **values)}
