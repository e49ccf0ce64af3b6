-- The fetched songs with the column types of library_songs. A tag out of range becomes null.
create temp table staged_songs as
select
    item_id,
    title,
    artist,
    artists,
    artist_item_id,
    album,
    album_item_id,
    genres,
    try_cast(year as integer) as year,
    try_cast(duration_ms as integer) as duration_ms,
    isrc,
    mbid,
    coalesce(try_cast(play_count as integer), 0) as play_count,
    is_starred,
    last_played_at
from fetched_songs;
