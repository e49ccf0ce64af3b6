-- The most frequent tracks of playlists that overlap the seeds and have similar audio features.
-- needs playlist_clusters
-- setting min_overlap, 0 or more: how many seeds a playlist must share, if the pool allows
-- setting min_pool, 0 or more: how many playlist entries the pool must hold
-- setting overlap_weight, 0 to 1000000: what each further shared seed adds to a playlist's weight
create or replace macro internal.score_song_seed(seeds, depth, settings) as table (
    with _scored as (
        select
            request_id,
            track_no,
            playlists + coalesce(settings['overlap_weight'], 1) * (overlap - playlists) as score
        from internal.song_seed_pool(seeds, depth, settings)
    ),

    _top as (
        select
            request_id,
            unnest(max([score, -track_no], depth)) as pair
        from _scored
        group by request_id
    )

    select
        request_id,
        -pair[2]::integer as track_no,
        pair[1] as score
    from _top
);
comment on macro table internal.score_song_seed is
'The most frequent tracks of playlists that overlap the seeds and have similar audio features.';
