-- Calls internal.score_METHOD on the relation `_seeds`, so that a new method needs no change here.
-- query() takes no parameters, so each argument is sanitized before it is formatted.
create or replace macro internal.score_by(method, depth, settings) as table (
    select
        request_id,
        track_no,
        score
    from query(
        format(
            'from internal.score_{}(''_seeds'', {}, ''{}''::json::map(varchar, double))',
            regexp_replace(lower(method), '\W', '_', 'g'),
            depth::integer,
            replace(to_json(settings::map (varchar, double)), '''', '')
        )
    )
);
comment on macro table internal.score_by is 'The scores of the method named `method`.';
