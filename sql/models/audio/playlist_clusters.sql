create or replace table serving.playlist_clusters (
    playlist_id integer not null,
    cluster integer not null,
    playlist_type integer
);
comment on table serving.playlist_clusters is 'The cluster and type of each playlist.';
comment on column serving.playlist_clusters.playlist_id is 'The playlist.';
comment on column serving.playlist_clusters.cluster is
'Its cluster in the model "playlists" of sound_clusters.';
comment on column serving.playlist_clusters.playlist_type is
'Its cluster in the model "types"; null if no track of it has audio features.';
