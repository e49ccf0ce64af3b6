create or replace macro internal.read_tracks(tracks_json) as table (
    select unnest(from_json(tracks_json::varchar, '[{
        "track_no": "integer", "track_id": "integer", "song_no": "integer",
        "artist_no": "integer", "artist_nos": "integer[]", "playlist_count": "integer",
        "uri": "varchar", "isrc": "varchar", "mbid": "varchar", "title": "varchar",
        "artist": "varchar", "album": "varchar", "duration_ms": "integer", "song_key": "varchar",
        "work_key": "bigint", "base_key": "bigint", "is_clean": "boolean", "year": "smallint",
        "genres": "varchar", "main_genres": "varchar"
    }]'), max_depth := 2)
);
comment on macro table internal.read_tracks is 'The rows of describe_tracks, from JSON.';
