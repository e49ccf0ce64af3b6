-- This scans no table and reads no variable, so that DuckDB 2 reuses its plan.
with _seeds as materialized (select * from internal.read_seeds($seeds)),

_scores as (select * from internal.read_scores($scores)),

_tracks as materialized (select * from internal.read_tracks($tracks)),

_constraints as (select * from internal.read_constraints($constraints)),

_neighbours_of_seeds as (
    select unnest(from_json($neighbours::varchar, '[{
        "term_no": "integer", "label": "varchar", "is_sampled": "boolean",
        "playlist_count": "integer", "song_nos": "integer[]", "shared_counts": "smallint[]"
    }]'), max_depth := 2)
),

_list as materialized (
    select * from internal.rerank('_seeds', '_scores', '_tracks', '_constraints')
)

select
    request_id,
    rank,
    song_no,
    uri,
    coalesce(title, uri) as title,
    coalesce(artist, '') as artist,
    coalesce(song_key, uri) as song_key,
    round(coalesce(score, 0), 4) as score,
    if($has_reasons::boolean, method_reason, reason) as reason,
    track_id,
    mbid,
    isrc,
    null as among_index,
    album,
    duration_ms
from internal.explain_list('_seeds', '_list', '_neighbours_of_seeds', $nouns::varchar[]);
