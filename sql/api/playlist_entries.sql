create or replace view playlist_entries as
select
    entries.playlist_id,
    playlists.name as playlist,
    entries.position,
    entries.track_id,
    artists.name as artist,
    tracks.title
from main.playlist_tracks as entries
inner join main.playlists on entries.playlist_id = playlists.playlist_id
inner join main.tracks on entries.track_id = tracks.track_id
left join main.artists on tracks.artist_id = artists.artist_id;

comment on view playlist_entries is 'One row per entry of a playlist, with names beside the ids.';
comment on column playlist_entries.playlist_id is 'The playlist.';
comment on column playlist_entries.playlist is 'The playlist''s title.';
comment on column playlist_entries.position is 'The index in the playlist, from 0.';
comment on column playlist_entries.track_id is 'The track.';
comment on column playlist_entries.artist is 'The track''s lead artist.';
comment on column playlist_entries.title is 'The track''s title.';
