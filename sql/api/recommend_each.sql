-- A request whose tracks are all unknown has no rows.
create or replace macro recommend_each(
    seed_table, n := 10, method := 'item-knn', per_artist := 2, settings := map(),
    exclude := null, genre := null, years := null, clean := false, mood := null, features := null
) as table (
    with _given as materialized (
        select
            request_id as request_key,
            track_id,
            (dense_rank() over (order by request_key) - 1)::integer as request_no,
            (row_number() over (partition by request_key order by track_id) - 1)::integer
                as position
        from query_table(seed_table)
    ),

    _matched as (
        select
            *,
            request_no as request_id
        from internal.match_track_ids('_given')
    ),

    _seeds as materialized (select * from internal.complete_seeds('_matched'))

    select
        _given.request_key as request_id,
        _lists.* exclude (request_id)  -- noqa: AM04
    from
        internal.generate_lists(
            n, method, settings, per_artist, exclude, genre, years, clean, mood,
            feature_ranges := features, is_batch := true
        ) as _lists
    inner join _given on _lists.request_id = _given.request_no and _given.position = 0
    order by _lists.request_id, _lists.rank
);
comment on macro table recommend_each is
'A list for each request_id of the table named seed_table, which also has a column track_id.';
