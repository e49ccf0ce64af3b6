create or replace macro internal.read_theme_titles(titles_json) as table (
    select unnest(from_json(titles_json::varchar, '[{
        "phrase_no": "integer", "words": "varchar[]", "whole": "varchar"
    }]'), max_depth := 2)
);
comment on macro table internal.read_theme_titles is 'The rows of parse_theme_titles, from JSON.';
