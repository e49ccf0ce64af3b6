-- One row if the catalog holds a sentence model.
select table_name
from duckdb_tables()
where database_name = current_database() and schema_name = 'language' and table_name = 'model';
