select
    'album' as kind,
    album_id as number,
    name
from main.albums
where album_id in (select unnest($albums::varchar::integer[]));
