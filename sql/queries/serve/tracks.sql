select
    track_no,
    uri,
    coalesce(title, uri) as title,
    coalesce(artist, '') as artist,
    coalesce(song_key, uri) as song_key,
    playlist_count::double as score,
    internal.format_playlist_count(playlist_count, false, coverage.nouns) as reason,
    track_id,
    mbid,
    isrc,
    null as among_index,
    album,
    duration_ms
from serving.tracks
cross join serving.coverage
where track_no in (select unnest(from_json($track_nos::varchar, '["integer"]')));
