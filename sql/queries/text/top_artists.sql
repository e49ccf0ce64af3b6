select
    artist_key,
    name
from serving.artists
where artist_no < $max_artists
order by artist_no desc;
