-- The row counts of a dump: kept, and dropped by each filter.
with counts as (
    select
        (select count(*) from read_parquet($paths)) as dumped,
        (select count(*) from fresh_listens) as fresh,
        (select count(*) from fresh_listens semi join flooding_users using (user_id)) as flooded,
        (select count(*) from named_plays) as named,
        (select count(*) from dumped_plays) as kept
)

select
    kept,
    dumped - fresh as imported,
    flooded,
    fresh - flooded - named as unnamed,
    named - kept as rare
from counts;
