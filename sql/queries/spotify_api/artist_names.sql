select
    artist_no,
    name
from serving.artists
where artist_no in (select unnest(from_json($artist_nos::varchar, '["integer"]')));
