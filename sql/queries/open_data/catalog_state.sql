-- One row: the catalog state by which `setup` and `update` skip completed steps.
select
    list(name) as source_names,
    not coalesce(bool_or(is_demo), true) and exists (select 1 from playlists) as has_real_music,
    exists(
        select 1 from duckdb_tables()
        where database_name = current_database() and schema_name = 'language'
    ) as has_language,
    coalesce(max(loaded_at) <= (select max(trained_at) from models), false) as is_trained
from sources;
