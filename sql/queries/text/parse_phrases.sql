with _numbered as materialized (
    select * from internal.enumerate_phrases(from_json($phrases::varchar, '["varchar"]'))
)

select
    'splits' as name,
    to_json(list(_split)) as rows_json
from internal.phrase_splits('_numbered') as _split
union all
select
    'titles' as name,
    to_json(list(_title)) as rows_json
from internal.parse_theme_titles('_numbered') as _title;
