-- In the order of the keys, as they are stored.
select
    unnest(keys) as key,
    unnest(track_nos) as track_no
from serving.external_ids;
