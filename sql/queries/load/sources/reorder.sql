with orders as (
    select
        unnest($source_ids::integer[]) as source_id,
        unnest($load_orders::integer[]) as load_order
)

update sources set load_order = orders.load_order
from orders
where sources.source_id = orders.source_id;
