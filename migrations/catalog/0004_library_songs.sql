-- Format 4 adds the songs of a music server. Nothing is derived from them or trained on them.
create table stored.library_songs (
    item_id varchar not null,
    title varchar,
    artist varchar,
    artists varchar[],
    artist_item_id varchar,
    album varchar,
    album_item_id varchar,
    genres varchar[],
    year integer,
    duration_ms integer,
    isrc varchar,
    mbid varchar,
    play_count integer default 0,
    is_starred boolean default false,
    last_played_at timestamp
);
