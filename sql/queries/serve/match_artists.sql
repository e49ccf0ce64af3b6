select
    input_name,
    artist_no,
    name
from internal.match_artists(from_json($names::varchar, '["varchar"]'))
order by artist_no;
