-- The tracks of the nearest playlists by songs, artists and title.
-- setting neighbours, 1 or more: the number of nearest playlists
-- setting artists, 0 to 100: the weight of shared artists
-- setting title, 0 to 100: the weight of shared title words
create or replace macro internal.score_knn(seeds, depth, settings) as table (
    with _top as (
        select
            request_id,
            unnest(max(internal.pack(knn_score, track_no), depth)) as packed
        -- A few hundred neighbours determine the top ranks; only a deeper list needs more.
        from
            internal.knn_scores(
                seeds, coalesce(settings['neighbours'], if(depth <= 250, 250, 1000)), settings
            )
        anti join query_table(seeds) using (request_id, track_no)
        group by request_id
    )

    select
        request_id,
        internal.unpack_id(packed) as track_no,
        internal.unpack_value(packed) / 1e6 as score
    from _top
);
comment on macro table internal.score_knn is 'The knn method.';
