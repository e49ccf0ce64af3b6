with _missed as materialized (select * from internal.read_references($refs)),

_credit_matches as (select * from internal.read_credit_matches($credit_matches)),

_parsed_forms as (select * from internal.read_parsed_forms($parsed_forms)),

_title_rows as (
    select unnest(from_json($title_rows::varchar, '[{
        "position": "integer", "folded": "varchar", "song_no": "integer", "artist_no": "integer",
        "is_dominant": "boolean", "is_full_title": "boolean", "joined": "varchar",
        "spelling": "varchar", "words": "varchar", "uses_other_script": "boolean",
        "is_alphabetic": "boolean"
    }]'), max_depth := 2)
),

_joined_rows as (
    select unnest(from_json($joined_rows::varchar, '[{
        "position": "integer", "priority": "bigint", "artist_no": "integer"
    }]'), max_depth := 2)
)

select
    position,
    song_no,
    artist_no,
    base_key,
    artist_key
from internal.merge_spelling_matches(
    '_missed', '_credit_matches', '_parsed_forms', '_title_rows', '_joined_rows'
);
