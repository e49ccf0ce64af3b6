-- One row per playlist that is eligible for testing, with its role in the protocol. Saved albums
-- and listening sessions are not curated, so they are used for training only.
create table test_playlists as
with shuffled as (
    select
        playlist_id,
        count(*) as length,
        row_number() over (order by internal.seeded_random([playlist_id])) as random_rank,
        count(*) over () // 5 as max_test_count
    from source.playlist_tracks
    inner join source.playlists using (playlist_id)
    where playlists.kind = 'playlist'
    group by playlist_id
    having count(*) between 10 and 250
)

select
    playlist_id,
    length,
    random_rank <= getvariable('playlists')
    and (random_rank <= max_test_count or getvariable('protocol') = 'proportional') as is_tested,
    -- Held out entirely, since one task's seeds are another task's ground truth.
    case getvariable('protocol')
        when 'proportional' then false
        when 'song-seed' then random_rank <= max_test_count
        else is_tested
    end as is_held_out
from shuffled;
