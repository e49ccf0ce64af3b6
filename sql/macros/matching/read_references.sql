create or replace macro internal.read_references(refs_json) as table (
    select unnest(from_json(refs_json::varchar, '[{
        "position": "integer", "name": "varchar", "credit": "varchar", "has_artist": "boolean",
        "title_key": "varchar"
    }]'), max_depth := 2)
);
comment on macro table internal.read_references is 'The rows of key_references, from JSON.';
