create or replace view about as
with objects as (
    select
        database_name,
        schema_name,
        'table' as kind,
        table_name as name,
        null as parameters,
        comment
    from duckdb_tables()
    union all
    select
        database_name,
        schema_name,
        'view' as kind,
        view_name as name,
        null as parameters,
        comment
    from duckdb_views()
    union all
    select
        database_name,
        schema_name,
        replace(function_type, '_', ' ') as kind,
        function_name as name,
        array_to_string(parameters, ', ') as parameters,
        comment
    from duckdb_functions()
    where not internal
)

select
    kind,
    name,
    parameters,
    comment
from objects
where
    database_name = current_database()
    and schema_name = 'main'
order by kind, name;

comment on view about is 'One row per public table, view and macro.';
comment on column about.kind is 'table, view, macro or table macro.';
comment on column about.name is 'The object''s name.';
comment on column about.parameters is 'A macro''s parameters.';
comment on column about.comment is 'The object''s description.';
