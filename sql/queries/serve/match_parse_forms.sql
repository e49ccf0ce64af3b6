with _name_forms as (select * from internal.read_name_forms($forms)),

_credit_matches as (select * from internal.read_credit_matches($credit_matches)),

_letters as (
    select unnest(from_json($letters::varchar, '[{
        "code_point": "integer", "latin": "varchar"
    }]'), max_depth := 2)
)

select
    'parsed_forms' as name,
    to_json(list(_row)) as rows_json
from internal.parse_name_forms('_name_forms', '_credit_matches', '_letters') as _row;
