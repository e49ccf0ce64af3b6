select
    greatest(source_id, (select max(sources.source_id) from sources)) as source_id,
    (select coalesce(max(sources.load_order), 0) from sources) as load_order
from last_ids;
