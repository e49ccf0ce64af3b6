-- Half of the memory limit. The default limit is the lower of 8 GB and DuckDB's detected limit.
select
    coalesce(
        parse_formatted_bytes($memory_limit::varchar),
        least(parse_formatted_bytes('8GB'), parse_formatted_bytes(current_setting('memory_limit')))
    ) // 2 || ' bytes' as share;
