-- One row per training playlist. Saved albums are excluded, unless the catalog has nothing else.
-- playlist_no is shuffled, so that any prefix of the playlists is a uniform sample.
create or replace temporary table numbered_playlists as
with _eligible as (
    select * from main.playlists
    where num_tracks > 0
    qualify kind is distinct from 'album' or bool_and(kind = 'album') over ()
)

select
    (row_number() over (order by hash(playlist_id), playlist_id) - 1)::integer as playlist_no,
    playlist_id,
    name,
    kind,
    coalesce(weight, 1)::float as weight
from _eligible
order by playlist_no;
