select coalesce(to_json(list(_song)), '[]') as artist_songs
from internal.list_popular_songs(from_json($artist_nos::varchar, '["integer"]')) as _song;
