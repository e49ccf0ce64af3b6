with _parsed_splits as (select * from internal.read_phrase_splits($splits)),

_parsed_titles as (select * from internal.read_theme_titles($titles)),

_song_rows as (
    select unnest(from_json($songs::varchar, '[{
        "phrase_no": "integer", "song_no": "integer", "artist_no": "integer", "artist": "varchar",
        "title": "varchar", "song_key": "varchar", "playlist_count": "integer"
    }]'), max_depth := 2)
),

_artist_rows as (
    select unnest(from_json($artists::varchar, '[{
        "artist_no": "integer", "name": "varchar", "entry_count": "bigint",
        "artist_key": "varchar", "share": "decimal(12, 2)", "spelling": "varchar",
        "is_distinctive": "boolean", "typed_spelling": "varchar"
    }]'), max_depth := 2)
),

_theme_rows as (
    select unnest(from_json($themes::varchar, '[{
        "word_no": "integer", "word": "varchar", "label": "varchar", "playlist_count": "integer"
    }]'), max_depth := 2)
)

select
    phrase_no,
    kind,
    fit,
    weight,
    cut,
    artist_no,
    artist,
    song_no,
    title,
    song_key,
    rest,
    is_distinctive,
    is_artist_first
from
    internal.score_phrase_candidates(
        '_parsed_splits', '_parsed_titles', '_song_rows', '_artist_rows', '_theme_rows'
    )
order by weight desc, song_no asc, artist_no asc, fit asc, cut asc;
