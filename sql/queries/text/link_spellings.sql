with _typed as (
    select
        spelling,
        internal.hash_key(spelling) as key
    from (select unnest(from_json($spellings::varchar, '["varchar"]')) as spelling) as _spellings
)

select
    _typed.spelling,
    list_filter(names.entries, lambda entry: entry['key'] = _typed.key) as entries
from serving.names
inner join _typed on names.bucket = internal.get_bucket(_typed.key);
