-- The training set. The proportional protocol holds out no playlist, and keeps the seed share of
-- each, with positions renumbered so that gaps do not leak the hidden tracks.
create view training_entries as
with _split as (
    select entries.*
    from source.playlist_tracks as entries
    inner join source.playlists using (playlist_id)
    where getvariable('protocol') = 'proportional' and playlists.kind = 'playlist'
)

select
    playlist_id,
    position,
    track_id
from source.playlist_tracks
where
    playlist_id not in (
        select playlist_id from test_playlists
        where is_held_out
        union all
        select playlist_id from _split
    )
union all
select
    playlist_id,
    row_number() over (partition by playlist_id order by position) - 1 as position,
    track_id
from internal.shuffled_tracks('_split')
where random_rank <= round((select max(seed_share) from tasks) * length);
