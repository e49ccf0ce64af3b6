select
    block_size,
    parse_formatted_bytes(current_setting('memory_limit')) as max_bytes
from pragma_database_size()
where database_name = current_database();
