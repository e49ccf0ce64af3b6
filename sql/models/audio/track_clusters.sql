create or replace table serving.track_clusters (
    track_id integer not null,
    cluster integer not null
);
comment on table serving.track_clusters is 'The cluster of each track that has audio features.';
comment on column serving.track_clusters.track_id is 'The track.';
comment on column serving.track_clusters.cluster is
'Its cluster in the model "tracks" of sound_clusters.';
