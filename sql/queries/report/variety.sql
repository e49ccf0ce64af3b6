-- One row for each of up to 2,000 playlists, which is all that a scatter plot can show.
-- Not from playlist_details, which would count every playlist before the sample was taken.
with sampled as (
    select playlist_id from playlists
    order by hash(playlist_id)
    limit 2000
)

select
    count(*) as tracks,
    count(distinct tracks.artist_id) as artists,
    count(distinct tracks.album_id) as albums
from playlist_tracks as entries
semi join sampled on entries.playlist_id = sampled.playlist_id
inner join tracks on entries.track_id = tracks.track_id
group by entries.playlist_id
order by entries.playlist_id;
