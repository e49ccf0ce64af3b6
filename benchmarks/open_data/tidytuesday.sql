-- The columns of TidyTuesday's table that come from names; the features are added in Python.
select
    song,
    title as track_name,
    artist as track_artist,
    hash(song) % 100 as track_popularity,
    album as track_album_name,
    playlist_name,
    printf('0playlist%013d', playlist) as playlist_id,
    playlist_genre
from sampled
inner join songs using (song)
order by entry_index;
