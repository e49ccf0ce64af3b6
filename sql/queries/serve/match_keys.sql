with _refs as (
    select
        unnest(
            from_json(
                $refs::varchar,
                '[{"position": "integer", "name": "varchar", "artists": "varchar[]"}]'
            ),
            max_depth := 2
        )
)

select
    key,
    position,
    name,
    credit,
    has_artist,
    title_key
from internal.key_references('_refs');
