create or replace view playlist_details as
select
    playlists.playlist_id,
    playlists.name,
    count(*) as tracks,
    count(distinct tracks.artist_id) as artists,
    count(distinct tracks.album_id) as albums,
    avg(audio.danceability) as danceability,
    avg(audio.energy) as energy,
    avg(audio.valence) as valence,
    avg(audio.acousticness) as acousticness,
    avg(audio.instrumentalness) as instrumentalness,
    avg(audio.tempo) as tempo
from main.playlists
inner join main.playlist_tracks as entries on playlists.playlist_id = entries.playlist_id
inner join main.tracks on entries.track_id = tracks.track_id
left join main.audio_features as audio on entries.track_id = audio.track_id
group by playlists.playlist_id, playlists.name;

comment on view playlist_details is
'One row per non-empty playlist: its size and its mean audio features.';
comment on column playlist_details.playlist_id is 'The playlist.';
comment on column playlist_details.name is 'Its title.';
comment on column playlist_details.tracks is 'Number of entries.';
comment on column playlist_details.artists is 'Number of distinct lead artists.';
comment on column playlist_details.albums is 'Number of distinct albums.';
comment on column playlist_details.danceability is
'The mean danceability of its entries, where known.';
comment on column playlist_details.energy is 'The mean energy of its entries, where known.';
comment on column playlist_details.valence is 'The mean valence of its entries, where known.';
comment on column playlist_details.acousticness is
'The mean acousticness of its entries, where known.';
comment on column playlist_details.instrumentalness is
'The mean instrumentalness of its entries, where known.';
comment on column playlist_details.tempo is 'The mean tempo of its entries, where known.';
