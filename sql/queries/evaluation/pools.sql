-- One row per request: the candidate pool of song-seed.
with _seeds as (select * from internal.read_seeds($seeds))

select
    pool.request_id,
    list(tracks.track_id) as track_ids
from internal.song_seed_pool('_seeds', $depth, $settings::json::map (varchar, double)) as pool
inner join serving.tracks on pool.track_no = tracks.track_no
group by pool.request_id;
