select
    item_id,
    title,
    artist,
    coalesce(artists, []) as artists,
    artist_item_id,
    album,
    album_item_id,
    coalesce(genres, []) as genres,
    year,
    duration_ms,
    isrc,
    mbid,
    coalesce(play_count, 0) as play_count,
    coalesce(is_starred, false) as is_starred,
    last_played_at
from stored.library_songs
order by item_id;
