-- One row per candidate, from JSON that has one object per part of a list.
-- A part is one seed group's candidates; `share` is its proportion of the list.
create or replace macro internal.read_scores(scores_json) as table (
    with _parts as (
        select unnest(from_json(scores_json::varchar, '[{
            "request_id": "integer", "part": "integer", "share": "double",
            "is_fallback": "boolean", "track_nos": "integer[]", "scores": "double[]",
            "reasons": "varchar[]"
        }]'), max_depth := 2)
    )

    select
        request_id,
        part,
        share,
        is_fallback,
        unnest(track_nos) as track_no,
        unnest(scores) as score,
        unnest(reasons) as reason,
        generate_subscripts(track_nos, 1) as candidate_rank
    from _parts
);
comment on macro table internal.read_scores is 'Scored candidates, from JSON.';
