with _missed as materialized (select * from internal.read_references($refs)),

_credit_names as materialized (select * from internal.list_credit_names('_missed'))

select
    'credit_names' as name,
    to_json(list(_credit_names)) as rows_json
from _credit_names
union all
select
    'forms' as name,
    to_json(list(_row)) as rows_json
from internal.list_name_forms('_missed', '_credit_names') as _row;
