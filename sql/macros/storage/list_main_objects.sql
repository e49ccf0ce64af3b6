create or replace macro internal.list_main_objects() as table (
    with _objects as (
        select
            database_name,
            schema_name,
            'table' as kind,
            table_name as name,
            comment
        from duckdb_tables()
        union all by name
        select
            database_name,
            schema_name,
            'view' as kind,
            view_name as name,
            comment
        from duckdb_views()
        union all by name
        select
            database_name,
            schema_name,
            if(function_type = 'macro', 'macro', 'macro table') as kind,
            function_name as name,
            comment
        from duckdb_functions()
        where not internal
    )

    select
        kind,
        lower(name) as name,
        comment
    from _objects
    where database_name = current_database() and schema_name = 'main'
);
comment on macro table internal.list_main_objects is 'Every table, view and macro in main.';
