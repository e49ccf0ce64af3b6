-- A fixed sample of the catalog's named tracks.
select
    artists.name,
    tracks.title
from tracks
inner join artists using (artist_id)
where tracks.title is not null and artists.name is not null
order by hash(tracks.track_id)
limit $song_count;
