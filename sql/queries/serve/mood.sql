select
    track_no,
    score,
    reason
from
    internal.mood_scores(
        from_json($raised::varchar, '["varchar"]'),
        from_json($lowered::varchar, '["varchar"]'),
        getvariable('method'),
        getvariable('depth'),
        n := getvariable('length')
    )
order by score desc, track_no asc;
