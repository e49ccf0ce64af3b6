select
    track_no,
    coalesce(artist || ' - ' || title, uri, 'a song') as name
from serving.tracks
where track_no in (select unnest(from_json($song_nos::varchar, '["integer"]')));
