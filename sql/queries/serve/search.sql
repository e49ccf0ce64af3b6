with _search_matches as (
    select unnest(from_json($matches::varchar, '[{
        "kind": "varchar", "song_no": "integer", "artist_no": "integer", "weight": "double",
        "rest": "varchar"
    }]'), max_depth := 2)
),

_artist_songs as (
    select unnest(from_json($artist_songs::varchar, '[{
        "song_no": "integer", "artist_no": "integer", "playlist_count": "integer"
    }]'), max_depth := 2)
)

select track_no
from internal.rank_search_matches('_search_matches', '_artist_songs', $max_songs::varchar::integer)
order by weight desc, track_no asc;
