create or replace table serving.elbow_curve (
    model varchar not null,
    k integer not null,
    inertia double not null
);
comment on table serving.elbow_curve is 'The k-means inertia at each k. The elbow suggests a k.';
comment on column serving.elbow_curve.model is 'What was clustered: tracks or playlists.';
comment on column serving.elbow_curve.k is 'The number of clusters.';
comment on column serving.elbow_curve.inertia is
'The mean squared distance from a point to its centroid.';
