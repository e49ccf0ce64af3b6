select coalesce(to_json(list(_song)), '[]') as songs
from internal.search_song_candidates(
    from_json($words::varchar, '["varchar"]'), from_json($respelt_nos::varchar, '["integer"]')
) as _song;
