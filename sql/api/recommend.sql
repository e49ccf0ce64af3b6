create or replace macro recommend(
    seeds, n := 10, method := 'item-knn', title := null, per_artist := 2, settings := map(),
    exclude := null, genre := null, years := null, clean := false, mood := null, features := null
) as table (
    with _resolved as (
        select * from internal.resolve_seeds(
            seeds, coalesce(title, if(genre is null, null, if(len(seeds) = 0, genre, null)))
        )
    ),

    -- Every request has a row, even if no seed matched.
    _seeds as materialized (
        select * from _resolved
        union all by name
        select 0 as request_id
    ),

    _lists as (
        select * from internal.generate_lists(
            n, method, settings, per_artist, exclude, genre, years, clean, mood,
            feature_ranges := features
        )
    )

    select * exclude (request_id) from _lists  -- noqa: AM04
    union all by name
    -- The check is a filter, since a column that the caller does not select is never evaluated.
    select null as reason
    from _seeds
    having
        if(
            count(coalesce(song_no, artist_no, word_no)) = 0
            and lower(method) != 'popular' and genre is null,
            error('Nothing in the catalog matches those seeds: see match_seeds, or search_tracks.'),
            false
        )
    order by rank
);
comment on macro table recommend is
'Songs for a playlist. Seeds are a list of track ids, or of URIs, links, names and title words.';
