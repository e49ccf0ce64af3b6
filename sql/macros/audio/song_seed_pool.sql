-- Playlists join the pool in tiers until it is large enough: those in the seeds' nearest cluster
-- that share min_overlap tracks with them, then by decreasing overlap, then the next cluster.
-- Settings: min_overlap (5); min_pool (3000, originally 0), in non-seed entries.
create or replace macro internal.song_seed_pool(seeds, depth, settings) as table (
    with _proxies as materialized (select * from internal.proxy_seeds(seeds)),

    _mean as (select * from internal.mean_audio('_proxies')),

    _ranks as (
        select
            request_id,
            cluster,
            row_number() over (partition by request_id order by distance, cluster) as rank_no
        from internal.cluster_distances('_mean', 'playlists')
    ),

    _songs as (
        select distinct
            request_id,
            internal.encode_term('song', song_no) as term_no
        from _proxies
    ),

    _postings as (
        select
            _songs.request_id,
            unnest(terms.playlist_nos) as playlist_no
        from serving.terms
        inner join _songs on terms.term_no = _songs.term_no
    ),

    _overlaps as (
        select
            request_id,
            playlist_no,
            count(*) as overlap
        from _postings
        group by request_id, playlist_no
    ),

    -- Materialized, or the planner would first join every playlist with every cluster.
    _clustered as materialized (
        select
            _overlaps.*,
            clustered.cluster,
            clustered.track_count
        from serving.clustered_playlists as clustered
        inner join _overlaps on clustered.playlist_no = _overlaps.playlist_no
    ),

    _tiers as (
        select
            _clustered.request_id,
            sum(_clustered.track_count - _clustered.overlap) as size,
            list({'playlist_no': _clustered.playlist_no, 'overlap': _clustered.overlap}) as members,
            _ranks.rank_no,
            greatest(coalesce(settings['min_overlap'], 5) - _clustered.overlap, 0) as deficit
        from _clustered
        inner join _ranks using (request_id, cluster)
        group by _clustered.request_id, _ranks.rank_no, deficit
        qualify
            sum(size) over (partition by _clustered.request_id order by _ranks.rank_no, deficit)
            - size < greatest(3 * depth, coalesce(settings['min_pool'], 3000))
    ),

    _selected as (
        select
            request_id,
            unnest(members) as member
        from _tiers
    ),

    _entries as (
        select
            _selected.request_id,
            _selected.member['overlap'] as overlap,
            unnest(playlists.tracks) as track_no
        from _selected
        inner join serving.playlists on _selected.member['playlist_no'] = playlists.playlist_no
    )

    select
        _entries.request_id,
        _entries.track_no,
        count(*) as playlists,
        sum(_entries.overlap)::bigint as overlap
    from _entries
    anti join query_table(seeds) as _seed
        on _entries.request_id = _seed.request_id and _entries.track_no = _seed.track_no
    group by _entries.request_id, _entries.track_no
);
comment on macro table internal.song_seed_pool is
'The tracks of playlists that overlap the seeds, from the clusters nearest to them.';
