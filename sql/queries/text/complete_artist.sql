-- The most popular artists whose artist_key contains $folded.
select
    artist_no,
    name
from serving.artists
where contains(artist_key, $folded::varchar)
order by artist_key = $folded::varchar desc, artist_no asc
limit 100;
