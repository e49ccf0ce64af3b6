-- A row like those of describe_tracks, as JSON, for each of $songs, which the catalog lacks.
with _songs as (
    select unnest(from_json($songs::varchar, '[{
        "track_no": "integer", "artist_no": "integer", "title": "varchar", "artist": "varchar",
        "album": "varchar", "duration_ms": "integer", "isrc": "varchar", "mbid": "varchar",
        "uri": "varchar", "year": "integer", "tags": "varchar[]"
    }]'), max_depth := 2)
),

_tracks as (
    select
        *,
        track_no as song_no,
        [artist_no] as artist_nos,
        0 as playlist_count,
        internal.song_key(artist, title) as song_key,
        internal.hash_key(internal.compact_words(internal.work_key(title))) as work_key,
        internal.hash_key(internal.base_title(title)) as base_key,
        internal.format_genres(tags) as genres,
        genres as main_genres
    from _songs
)

select
    track_no,
    to_json(_tracks) as track
from _tracks;
