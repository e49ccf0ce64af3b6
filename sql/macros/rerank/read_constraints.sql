-- The constraints of a request, as one row. A key that the JSON omits is null.
create or replace macro internal.read_constraints(json_text) as table (
    select unnest(from_json(json_text::varchar, '{
        "n": "integer", "per_artist": "integer", "adventure": "double", "clean": "boolean",
        "excluded_artists": "integer[]", "disliked_artists": "integer[]",
        "genre": "varchar", "avoided_genres": "varchar[]", "years": "integer[]"
    }'))
);
comment on macro table internal.read_constraints is 'The constraints of a list, from JSON.';
