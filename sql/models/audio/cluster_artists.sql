-- One row per cluster and artist, most popular first, with the artist's tracks in that cluster.
create or replace table serving.cluster_artists as
with members as (
    select
        track_clusters.cluster,
        tracks.track_no,
        tracks.playlist_count,
        coalesce(tracks.artist_no, -1 - tracks.track_no) as artist_no
    from serving.track_clusters
    inner join serving.tracks on track_clusters.track_id = tracks.track_id
),

artists as (
    select
        cluster,
        row_number() over (
            partition by cluster order by sum(playlist_count) desc, min(track_no) asc
        )::integer as artist_rank,
        list_sort(list(track_no)) as track_nos
    from members
    group by cluster, artist_no
)

select
    cluster,
    artist_rank,
    track_nos
from artists
order by artist_rank, cluster;
