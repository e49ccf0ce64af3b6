-- The seeds' most frequent artists, then the top artists of their k-means clusters.
-- needs track_clusters
-- setting artist_seeds, 0 or more: the minimum seed count of a frequent artist
-- setting artist_tracks, 0 or more: the maximum of consecutive tracks by one artist
create or replace macro internal.score_clusters(seeds, depth, settings) as table (
    with _proxies as materialized (select * from internal.proxy_seeds(seeds)),

    _proxy_audio as (select * from internal.seed_audio('_proxies')),

    _top_artists as (
        select
            _seed.request_id,
            _seed.artist_no,
            count(*) as seed_count
        from query_table(seeds) as _seed
        where _seed.position is not null
        group by _seed.request_id, _seed.artist_no
        having count(_seed.artist_no) >= coalesce(settings['artist_seeds'], 3)
    ),

    _by_artists as (
        select
            _top_artists.request_id,
            tracks.track_no,
            [0, -_top_artists.seed_count * tracks.playlist_count, tracks.track_no] as sort_key
        from _top_artists
        inner join serving.tracks on _top_artists.artist_no = tracks.artist_no
        anti join query_table(seeds) as _seed
            on _top_artists.request_id = _seed.request_id and tracks.track_no = _seed.track_no
        qualify
            row_number() over (
                partition by _top_artists.request_id, tracks.artist_no order by tracks.track_no
            ) <= coalesce(settings['artist_tracks'], 20)
    ),

    _distances as (
        select
            request_id,
            cluster,
            distance,
            distance = min(distance) over (partition by request_id, position) as is_nearest
        from internal.cluster_distances('_proxy_audio', 'tracks')
    ),

    -- Clusters are ranked by their seed count, then by mean distance.
    _ranks as (
        select
            request_id,
            cluster,
            row_number() over (
                partition by request_id
                order by count_if(is_nearest) desc, round(avg(distance), 5) asc, cluster asc
            ) as cluster_rank
        from _distances
        group by request_id, cluster
    ),

    -- Enough tracks per cluster to fill any list, even after its seeds are excluded.
    _limit as (select depth + max(position) + 1 as track_count from _proxies),

    _members as (
        select
            cluster,
            artist_rank,
            unnest(track_nos) as track_no,
            generate_subscripts(track_nos, 1) as track_rank
        from serving.cluster_artists
        where artist_rank <= (select _limit.track_count from _limit)
    ),

    _ranked as materialized (
        select
            cluster,
            track_no,
            row_number() over (partition by cluster order by artist_rank, track_rank) as rank
        from _members
        where track_rank <= coalesce(settings['artist_tracks'], 20)
    ),

    _sizes as (
        select
            cluster,
            count(*) as track_count
        from _ranked
        group by cluster
    ),

    _quotas as (
        select
            _ranks.request_id,
            _ranks.cluster,
            _ranks.cluster_rank,
            (select _limit.track_count from _limit) + _sizes.track_count
            - sum(_sizes.track_count)
                over (partition by _ranks.request_id order by _ranks.cluster_rank) as quota
        from _ranks
        inner join _sizes on _ranks.cluster = _sizes.cluster
    ),

    _by_clusters as (
        select
            _quotas.request_id,
            _ranked.track_no,
            [_quotas.cluster_rank, _ranked.rank] as sort_key
        from _quotas
        inner join _ranked on _quotas.cluster = _ranked.cluster and _quotas.quota >= _ranked.rank
        anti join query_table(seeds) as _seed
            on _quotas.request_id = _seed.request_id and _ranked.track_no = _seed.track_no
        anti join _by_artists
            on
                _quotas.request_id = _by_artists.request_id
                and _ranked.track_no = _by_artists.track_no
        where _quotas.quota > 0
    ),

    _ordered as (
        select * from _by_artists
        union all
        select * from _by_clusters
    )

    select
        request_id,
        track_no,
        score
    from internal.reciprocal_rank_scores('_ordered', depth)
);
comment on macro table internal.score_clusters is
'Tracks by the seeds'' most frequent artists, then by the top artists of their clusters.';
