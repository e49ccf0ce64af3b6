with _credit_names as (
    select unnest(from_json($credit_names::varchar, '[{
        "position": "integer", "priority": "bigint", "name": "varchar", "artist_key": "varchar",
        "key": "bigint", "is_safe": "boolean", "is_placeholder": "boolean"
    }]'), max_depth := 2)
),

_name_forms as (select * from internal.read_name_forms($forms)),

_letters as (
    select
        code_point,
        latin
    from serving.transliterations
    where
        code_point in (
            select unicode(unnest(string_split(_name_forms.folded, ''))) from _name_forms
            where strlen(_name_forms.folded) != length(_name_forms.folded)
        )
)

select
    'credit_matches' as name,
    to_json(list(_row)) as rows_json
from internal.match_by_credit('_credit_names') as _row
union all
select
    'letters' as name,
    to_json(list(_letters)) as rows_json
from _letters;
