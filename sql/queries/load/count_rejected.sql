select
    field,
    reason,
    count(*) as times
from rejected_rows
where source_id in (select unnest($source_ids::integer[]))
group by field, reason
order by times desc, field asc, reason asc;
