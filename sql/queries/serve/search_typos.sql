with _parsed_text as (
    select unnest(from_json($parsed::varchar, '{
        "folded": "varchar", "title_spelling": "varchar", "artist_spelling": "varchar"
    }'))
),

_popular_names as (
    select unnest(from_json($names::varchar, '[{
        "spelling": "varchar", "song_no": "integer", "artist_no": "integer", "weight": "double"
    }]'), max_depth := 2)
),

_search_songs as (
    select unnest(from_json($songs::varchar, '[{
        "track_no": "integer", "song_key": "varchar", "playlist_count": "integer"
    }]'), max_depth := 2)
)

select
    kind,
    song_no,
    artist_no,
    weight
from internal.match_typos('_parsed_text', '_popular_names', '_search_songs')
order by weight desc, song_no asc;
