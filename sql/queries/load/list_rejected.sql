-- The first $n rejected rows of the sources in $source_ids, in input order.
select
    sources.name as source,
    rejected_rows.place,
    rejected_rows.field,
    rejected_rows.reason,
    rejected_rows.content
from rejected_rows
inner join sources using (source_id)
where source_id in (select unnest($source_ids))
order by source_id, rejected_rows.rowid
limit $n;
