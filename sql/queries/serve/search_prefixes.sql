with _parsed_text as (
    select unnest(from_json($parsed::varchar, '{
        "folded": "varchar", "words": "varchar[]", "respelt_nos": "integer[]"
    }'))
),

_search_songs as (
    select unnest(from_json($songs::varchar, '[{
        "track_no": "integer", "song_key": "varchar", "playlist_count": "integer"
    }]'), max_depth := 2)
),

_aliases as (
    select unnest(from_json($aliases::varchar, '[{
        "artist_no": "integer", "weight": "double", "is_popular": "boolean"
    }]'), max_depth := 2)
)

select
    is_conclusive,
    kind,
    song_no,
    artist_no,
    weight
from
    internal.match_prefixes(
        '_parsed_text', '_search_songs', '_aliases', $max_songs::varchar::integer
    )
order by internal.weigh_search_match(kind, weight) desc, song_no asc;
