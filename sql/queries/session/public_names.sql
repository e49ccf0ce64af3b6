-- One row per name that the prompt completes: what is in `main` or the runs, and SQL's keywords.
with relations as (
    select
        database_name,
        schema_name,
        table_name,
        column_name
    from duckdb_columns()
    where schema_name = 'main' and database_name in (current_database(), 'evaluation')
),

candidates as (
    select
        if(database_name = current_database(), '', 'evaluation.') || table_name as name,
        'table' as kind,
        1 as precedence
    from relations
    union all
    select
        function_name as name,
        'macro' as kind,
        1 as precedence
    from duckdb_functions()
    where schema_name = 'main' and database_name = current_database()
    union all
    select
        column_name as name,
        'column' as kind,
        2 as precedence
    from relations
    union all
    select
        keyword_name as name,
        'keyword' as kind,
        3 as precedence
    from duckdb_keywords()
    where keyword_category = 'reserved'
)

select
    name,
    min_by(kind, precedence) as kind
from candidates
group by name
order by min(precedence), name;
