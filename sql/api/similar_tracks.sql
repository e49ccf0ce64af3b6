create or replace macro similar_tracks(
    seed, n := 10, per_artist := 2, exclude := null, genre := null, years := null,
    clean := false, mood := null
) as table (
    with _ids as (select * from internal.resolve_seeds([seed], null)),

    -- The prefix makes a title mean the song, even if it is also a theme.
    _names as (select * from internal.resolve_seeds(['songs like ' || seed], null)),

    _seeds as materialized (
        select *  -- noqa: AM04
        from query_table(if(internal.is_constant_true(typeof(seed) like '%INT%'), '_ids', '_names'))
    )

    select * exclude (request_id)  -- noqa: AM04
    from
        internal.generate_lists(
            n, 'item-knn', map(), per_artist, exclude, genre, years, clean, mood
        )
    union all by name
    -- The check is a filter, since a column that the caller does not select is never evaluated.
    select null as reason
    from _seeds
    having
        if(
            count(coalesce(song_no, artist_no, word_no)) = 0,
            error('Nothing in the catalog matches that song: look for it with search_tracks.'),
            false
        )
    order by rank
);
comment on macro table similar_tracks is
'Songs that are close to one song, given as a track id, a URI, a track link or its name.';
