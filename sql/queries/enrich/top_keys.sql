-- The keys in `uncached`, in descending order of their tracks' playlist and session count.
with playlist_counts as (
    select
        track_id,
        count(distinct playlist_id) as playlists
    from catalog.main.playlist_tracks
    semi join uncached using (track_id)
    group by track_id
)

select uncached.key
from uncached
left join playlist_counts using (track_id)
group by uncached.key
order by max(playlist_counts.playlists) desc, max(uncached.popularity) desc, uncached.key asc
limit $max_keys;
