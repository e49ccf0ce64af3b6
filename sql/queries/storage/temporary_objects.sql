select
    'table' as kind,
    table_name as name
from duckdb_tables()
where temporary
union all
select
    'view' as kind,
    view_name as name
from duckdb_views()
where temporary and not internal;
