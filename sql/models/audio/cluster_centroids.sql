create or replace table serving.cluster_centroids (
    model varchar not null,
    cluster integer not null,
    feature varchar not null,
    level float not null,
    deviation float not null
);
comment on table serving.cluster_centroids is 'One row per k-means cluster and feature.';
comment on column serving.cluster_centroids.model is 'As in sound_clusters.';
comment on column serving.cluster_centroids.cluster is 'As in sound_clusters.';
comment on column serving.cluster_centroids.feature is 'The feature''s name.';
comment on column serving.cluster_centroids.level is
'The centroid''s scaled value of the feature, from 0 to 1.';
comment on column serving.cluster_centroids.deviation is
'The same, in standard deviations from the mean of the catalog''s tracks.';
