"""docs/schema.md is generated from the catalog's comments.

To regenerate it: PLAYREC_UPDATE_DOCS=1 pytest tests/sql/test_schema.py
"""

import os
from pathlib import Path

import pytest

from playrec_db.storage.catalog import CatalogFile
from playrec_db.storage.runs import attach_runs

PAGE = Path(__file__).parents[2] / "docs/schema.md"
INTRODUCTION = """\
# Schema

Every public table, view and macro of a trained catalog, from the comments stored in it.
[sql.md](sql.md) shows how to query them. After changing a comment, regenerate this page with
`PLAYREC_UPDATE_DOCS=1 pytest tests/sql/test_schema.py`.
"""
COLUMNS_QUERY = """
    select column_name, lower(data_type), comment from duckdb_columns()
    where database_name = ? and schema_name = 'main' and table_name = ? order by column_index
"""
RELATIONS_QUERY = """
    select name, current_database(), name, comment from about where kind = $kind
    union all
    select 'evaluation.' || table_name, database_name, table_name, comment from duckdb_tables()
    where database_name = 'evaluation' and $kind = 'run'
    order by all
"""


@pytest.fixture(scope="module")
def cursor(demo_catalog):
    with CatalogFile(demo_catalog) as catalog:
        attach_runs(catalog.cursor(), demo_catalog)
        yield catalog.cursor()


def render_page_lines(cursor):
    yield from [INTRODUCTION, "## Macros\n", "| Macro | Returns |", "|---|---|"]
    macros = "select name, parameters, comment from about where kind like '%macro'"
    for name, parameters, comment in cursor.execute(
        f"{macros} order by kind desc, name"
    ).fetchall():
        yield f"| `{name}({parameters})` | {comment} |"
    for kind, heading in [("view", "Views"), ("table", "Tables"), ("run", "Evaluation runs")]:
        yield f"\n## {heading}"
        for title, database, name, comment in cursor.execute(
            RELATIONS_QUERY, {"kind": kind}
        ).fetchall():
            yield from [f"\n### {title}\n", f"{comment}\n", "| Column | Type | |", "|---|---|---|"]
            for column, data_type, description in cursor.execute(
                COLUMNS_QUERY, [database, name]
            ).fetchall():
                yield f"| `{column}` | {data_type} | {description} |"


def test_schema_page_matches_the_catalog_comments(cursor):
    page = "\n".join(render_page_lines(cursor)) + "\n"
    if os.environ.get("PLAYREC_UPDATE_DOCS"):
        PAGE.write_text(page, encoding="utf-8")
    assert PAGE.read_text(encoding="utf-8") == page, __doc__


@pytest.mark.parametrize(
    ("function", "name"),
    [
        ("duckdb_tables()", "table_name"),
        ("duckdb_views()", "view_name"),
        ("duckdb_columns()", "table_name || '.' || column_name"),
        ("duckdb_functions()", "function_name"),
    ],
)
def test_every_public_object_has_a_comment(cursor, function, name):
    query = f"select {name}, comment from {function} where not internal and schema_name = 'main'"
    comments = cursor.execute(query).fetchall()
    assert comments
    assert [name for name, comment in comments if not comment] == []
