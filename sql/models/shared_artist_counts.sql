-- One row per artist_id of a merged artist, with the playlist count of that id's tracks alone.
create or replace table serving.shared_artist_counts as
with _ids as (
    select unnest(artist_ids) as artist_id from serving.artists
    where len(artist_ids) > 1
)

select
    tracks.artist_id,
    count(distinct entries.playlist_id)::integer as playlist_count
from main.tracks
semi join _ids using (artist_id)
inner join main.playlist_tracks as entries using (track_id)
semi join numbered_playlists using (playlist_id)
group by tracks.artist_id;
