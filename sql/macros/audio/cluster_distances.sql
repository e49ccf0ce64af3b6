create or replace macro internal.cluster_distances(scaled_values, model_name) as table (
    with _centroids as (
        select
            cluster_centroids.cluster,
            list(cluster_centroids.deviation order by cluster_centroids.feature) as point
        from serving.cluster_centroids
        where cluster_centroids.model = model_name
        group by cluster_centroids.cluster
    )

    select
        _points.request_id,
        _points.position,
        _centroids.cluster,
        list_distance(_points.point, _centroids.point) as distance
    from internal.audio_points(scaled_values, model_name) as _points
    cross join _centroids
);
comment on macro table internal.cluster_distances is
'The Euclidean distance from each seed in `scaled_values` to each centroid of `model_name`.';
