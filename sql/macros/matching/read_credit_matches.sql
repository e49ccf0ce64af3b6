create or replace macro internal.read_credit_matches(matches_json) as table (
    select unnest(from_json(matches_json::varchar, '[{
        "position": "integer", "song_no": "integer", "artist_no": "integer"
    }]'), max_depth := 2)
);
comment on macro table internal.read_credit_matches is 'The rows of match_by_credit, from JSON.';
