-- A quarter of DuckDB's memory, but all of it up to 1 GB.
with _limit as (select parse_formatted_bytes(current_setting('memory_limit')) as bytes)

select greatest(bytes // 4, least(bytes, 1000000000)) || ' bytes' as share from _limit;
