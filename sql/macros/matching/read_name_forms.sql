create or replace macro internal.read_name_forms(forms_json) as table (
    select unnest(from_json(forms_json::varchar, '[{
        "position": "integer", "priority": "bigint", "is_title": "boolean", "is_safe": "boolean",
        "folded": "varchar"
    }]'), max_depth := 2)
);
comment on macro table internal.read_name_forms is 'The rows of list_name_forms, from JSON.';
