-- One row per playlist, by playlist_no, for `song-seed`.
create or replace table serving.clustered_playlists as
select
    playlists.playlist_no,
    playlist_clusters.cluster,
    len(playlists.tracks)::integer as track_count
from serving.playlists
inner join serving.playlist_clusters on playlists.playlist_id = playlist_clusters.playlist_id
order by playlists.playlist_no;
