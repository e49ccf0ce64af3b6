-- The tables that get a view in `main`: trained ones with a comment, and three stored ones.
select
    tables.schema_name,
    table_name,
    tables.comment,
    map(list(columns.column_name), list(columns.comment)) as column_comments
from duckdb_tables() as tables
inner join duckdb_columns() as columns using (table_oid, table_name)
where
    tables.database_name = current_database()
    and (
        tables.schema_name = 'serving' and tables.comment is not null
        or tables.schema_name = 'stored'
        and table_name in ('library_songs', 'track_credits', 'track_identifiers')
    )
group by all;
