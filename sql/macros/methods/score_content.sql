-- Each seed's nearest tracks by audio features, in equal shares.
-- needs track_clusters
create or replace macro internal.score_content(seeds, depth, settings) as table (
    with _proxies as materialized (select * from internal.proxy_seeds(seeds)),

    _proxy_audio as (select * from internal.seed_audio('_proxies')),

    -- Round-robin in shuffled seed order, so that a short list samples a long playlist uniformly.
    -- Each seed fetches twice its share, since some neighbours are seeds or duplicates.
    _queries as materialized (
        select
            request_id,
            row_number() over (partition by request_id order by hash(point)) as query_no,
            point::float[13] as point,
            2 + 2 * ceil(depth / count(*) over (partition by request_id))::bigint as quota
        from internal.audio_points('_proxy_audio', 'tracks')
        group by request_id, point
        qualify query_no <= depth
    ),

    _nearest as (
        select
            _queries.request_id,
            _queries.query_no,
            max_by(
                content_points.track_no,
                array_inner_product(_queries.point, content_points.point)::double
                - 1e-14 * content_points.track_no,
                _queries.quota
            ) as track_nos
        from _queries
        cross join serving.content_points
        group by _queries.request_id, _queries.query_no
    ),

    _neighbours as (
        select
            request_id,
            query_no,
            unnest(track_nos) as track_no,
            generate_subscripts(track_nos, 1) as neighbour_rank
        from _nearest
    ),

    _rounds as (
        select
            _neighbours.request_id,
            _neighbours.query_no,
            _neighbours.track_no,
            row_number() over (
                partition by _neighbours.request_id, _neighbours.query_no
                order by _neighbours.neighbour_rank
            ) as round_no
        from _neighbours
        anti join query_table(seeds) as _seed
            on _neighbours.request_id = _seed.request_id and _neighbours.track_no = _seed.track_no
    ),

    _ordered as (
        select
            request_id,
            track_no,
            min((round_no << 20) + query_no) as sort_key
        from _rounds
        group by request_id, track_no
    )

    select
        request_id,
        track_no,
        score
    from internal.reciprocal_rank_scores('_ordered', depth)
);
comment on macro table internal.score_content is
'The nearest tracks to each seed by audio features, in equal shares.';
