create or replace table serving.sound_clusters (
    model varchar not null,
    cluster integer not null,
    label varchar not null,
    size integer not null
);
comment on table serving.sound_clusters is 'One row per k-means cluster.';
comment on column serving.sound_clusters.model is
'tracks (for clusters), playlists (for song-seed) or types (of playlist).';
comment on column serving.sound_clusters.cluster is
'The cluster''s number in its model, until the next training.';
comment on column serving.sound_clusters.label is
'Its most distinctive features, such as "acoustic, calm, quiet".';
comment on column serving.sound_clusters.size is 'Number of tracks or playlists in it.';
