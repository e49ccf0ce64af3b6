-- The first tracks of some of the catalog's playlists, as a member would type them.
with sampled as (
    select playlist_id from playlists
    where num_tracks >= $seeds
    order by hash(playlist_id)
    limit 200
)

select list(coalesce(tracks.uri, artists.name || ' - ' || tracks.title) order by position) as seeds
from playlist_tracks
inner join sampled using (playlist_id)
inner join tracks using (track_id)
left join artists using (artist_id)
where position < $seeds
group by playlist_id
order by playlist_id
