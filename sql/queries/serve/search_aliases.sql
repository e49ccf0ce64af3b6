select
    spelling,
    artist_no,
    name,
    weight,
    is_popular
from internal.list_artist_aliases()
order by weight desc, artist_no asc;
