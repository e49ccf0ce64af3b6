create or replace macro internal.read_parsed_forms(forms_json) as table (
    select unnest(from_json(forms_json::varchar, '[{
        "position": "integer", "priority": "bigint", "is_safe": "boolean", "folded": "varchar",
        "title_hash": "bigint",
        "artist": {"joined": "varchar", "spelling": "varchar", "words": "varchar"}
    }]'), max_depth := 2)
);
comment on macro table internal.read_parsed_forms is 'The rows of parse_name_forms, from JSON.';
