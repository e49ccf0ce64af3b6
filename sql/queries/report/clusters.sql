-- One row per cluster of tracks and per type of playlist, with its most popular members.
with artist_top_tracks as (
    select
        track_clusters.cluster,
        min(tracks.track_no) as rank,
        arg_min(tracks.artist || ' – ' || tracks.title, tracks.track_no) as example
    from serving.track_clusters
    inner join serving.tracks on track_clusters.track_id = tracks.track_id
    where tracks.title is not null and tracks.artist is not null
    group by track_clusters.cluster, tracks.artist_no
),

titles as (
    select
        playlist_clusters.playlist_type as cluster,
        count(*) as playlists,
        lower(trim(playlists.name)) as example
    from serving.playlist_clusters
    inner join playlists on playlist_clusters.playlist_id = playlists.playlist_id
    where playlists.name is not null
    group by playlist_clusters.playlist_type, example
),

examples as (
    select
        'tracks' as model,
        cluster,
        min_by(example, rank, 4) as examples
    from artist_top_tracks
    group by cluster
    union all
    select
        'types' as model,
        cluster,
        min_by(example, (-playlists, example), 4) as examples
    from titles
    group by cluster
),

traits as (
    select
        model,
        cluster,
        max_by({'feature': feature, 'deviation': deviation}, abs(deviation), 5) as traits
    from serving.cluster_centroids
    group by model, cluster
)

select
    clusters.model,
    clusters.label,
    clusters.size,
    traits.traits,
    coalesce(examples.examples, []) as examples
from serving.sound_clusters as clusters
inner join traits using (model, cluster)
left join examples using (model, cluster)
where clusters.model in ('tracks', 'types')
order by clusters.size desc, clusters.cluster asc;
