create or replace view track_details as
select
    tracks.track_id,
    artists.name as artist,
    tracks.title,
    albums.name as album,
    coalesce(track_counts.playlist_count, 0) as playlists,
    tracks.year,
    tracks.uri
from main.tracks
left join main.artists on tracks.artist_id = artists.artist_id
left join main.albums on tracks.album_id = albums.album_id
left join serving.tracks as track_counts on tracks.track_id = track_counts.track_id;

comment on view track_details is 'One row per track, with names instead of ids.';
comment on column track_details.track_id is 'The track; joins audio_features.';
comment on column track_details.artist is 'Its lead artist.';
comment on column track_details.title is 'Its title.';
comment on column track_details.album is 'Its album.';
comment on column track_details.playlists is
'Number of playlists that contained it at the last training.';
comment on column track_details.year is 'The year of release.';
comment on column track_details.uri is 'Its Spotify URI.';
