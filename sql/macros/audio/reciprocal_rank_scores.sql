-- For methods that define a ranking but no score.
create or replace macro internal.reciprocal_rank_scores(rankings, depth) as table (
    with _lists as (
        select
            _rankings.request_id,
            min_by(_rankings.track_no, _rankings.sort_key, depth) as track_nos
        from query_table(rankings) as _rankings
        group by _rankings.request_id
    )

    select
        request_id,
        unnest(track_nos) as track_no,
        1 / generate_subscripts(track_nos, 1) as score
    from _lists
);
comment on macro table internal.reciprocal_rank_scores is
'The first `depth` tracks of each request in `rankings`, by sort_key, scored 1 / rank.';
