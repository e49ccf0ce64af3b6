-- One row per seed: the input of every scorer. A seed is a song (track_no, song_no, artist_no), an
-- artist, or a title word (word_no). Only input tracks have a position. A request without seeds has
-- one row of nulls.
create or replace macro internal.read_seeds(seeds_json) as table (
    select unnest(from_json(seeds_json::varchar, '[{
        "request_id": "integer", "position": "integer", "track_no": "integer",
        "song_no": "integer", "artist_no": "integer", "word_no": "integer", "weight": "double",
        "features": "map(varchar, double)", "base_key": "bigint", "artist_key": "varchar",
        "title_key": "varchar"
    }]'), max_depth := 2)
);
comment on macro table internal.read_seeds is 'Matched seeds, from JSON.';
