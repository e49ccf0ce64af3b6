with _parsed_forms as (select * from internal.read_parsed_forms($parsed_forms))

select
    'title_rows' as name,
    to_json(list(_row)) as rows_json
from internal.title_candidates('_parsed_forms') as _row
union all
select
    'joined_rows' as name,
    to_json(list(_row)) as rows_json
from internal.match_joined_names('_parsed_forms') as _row;
