with _candidates as (
    select
        unnest(track_nos) as track_no,
        generate_subscripts(track_nos, 1) as candidate_rank
    from (select from_json($track_nos::varchar, '["integer"]') as track_nos) as _input
)

select
    track_no,
    mood_score,
    is_estimate,
    mood_reason
from
    internal.boost_by_mood(
        '_candidates',
        from_json($raised::varchar, '["varchar"]'),
        from_json($lowered::varchar, '["varchar"]')
    )
order by mood_score desc, track_no asc;
