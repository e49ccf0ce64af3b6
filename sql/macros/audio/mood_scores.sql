-- `method` selects a CTE by name, so that the other CTE is neither planned nor run.
create or replace macro internal.mood_scores(raised, lowered, method, depth, n := 10) as table (
    with _by_best as (select * from internal.mood_best(raised, lowered, depth)),

    _by_minmax as (select * from internal.mood_minmax(raised, lowered, depth, n))

    select
        track_no,
        score,
        reason
    from query_table('_by_' || method)
);
comment on macro table internal.mood_scores is
'The scored candidates for a mood list of n tracks, before constraints.';
