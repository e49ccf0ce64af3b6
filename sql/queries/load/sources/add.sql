insert into sources (source_id, name, is_demo, loaded_at, describes_only, load_order)
select
    greatest(source_id, (select max(sources.source_id) from sources)) + 1 as source_id,
    $name as name,
    false as is_demo,
    $loaded_at as loaded_at,
    $describes_only as describes_only,
    (select coalesce(max(sources.load_order), 0) + 1 from sources) as load_order
from last_ids
returning source_id;
