-- Python fetches the tracks by a separate statement, so that the plan of rerank is reused.
create or replace macro internal.select_tracks(seeds, scores, constraints) as table (
    with _track_nos as (
        select track_no from query_table(scores)
        union all
        select track_no from query_table(seeds)
    ),

    _described as materialized (select * from internal.describe_tracks('_track_nos'))

    select * from internal.rerank(seeds, scores, '_described', constraints)  -- noqa: AM04
);
comment on macro table internal.select_tracks is 'Filters and re-ranks `scores`.';
