-- Each of `raised` and `lowered` is a string or a list, of features and named moods.
create or replace macro mood(
    raised, lowered := null, n := 10, method := 'best', per_artist := 2, features := null
) as table (
    with _mood as materialized (select * from internal.parse_mood(raised, lowered)),

    _seeds as (select * from internal.read_seeds('[{"request_id": 0}]')),

    _constraints as (
        select * from internal.build_constraints(n, per_artist, null, null, null, false)
    ),

    _all_scores as (
        select
            0 as request_id,
            0 as part,
            1 as share,
            false as is_fallback,
            _pool.track_no,
            _pool.score,
            _pool.reason,
            row_number() over (order by _pool.score desc, _pool.track_no asc) as candidate_rank
        from internal.mood_scores(
            (select _mood.high from _mood),
            (select _mood.low from _mood),
            case
                when lower(method) in ('best', 'minmax') then lower(method)
                else error(format(
                    'method "{}" is not valid for a mood: choose best or minmax.', method
                ))
            end,
            if(internal.is_constant_true(features is null), 200 + 10 * n, 25000),
            n := n
        ) as _pool
    ),

    _in_ranges as (
        select _all_scores.* from _all_scores
        semi join internal.tracks_in_ranges(features) using (track_no)
        order by _all_scores.candidate_rank
        limit 200 + 10 * n
    ),

    _scores as materialized (
        select *  -- noqa: AM04
        from query_table(
            if(internal.is_constant_true(features is null), '_all_scores', '_in_ranges')
        )
    )

    select
        _list.rank,
        _list.track_id,
        _list.uri,
        _list.title,
        _list.artist,
        round(_list.score, 4) as score,
        _list.method_reason as reason
    from internal.select_tracks('_seeds', '_scores', '_constraints') as _list
    order by _list.rank
);
comment on macro table mood is
'Songs for a mood, such as mood(''party'') or mood([''energy'', ''tempo''], ''valence'').';
