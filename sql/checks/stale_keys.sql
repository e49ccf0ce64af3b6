-- Tracks whose stored keys differ from the output of the macros in sql/macros/names.
select tracks.track_id
from tracks
inner join artists using (artist_id)
where
    tracks.song_key is distinct from internal.song_key(artists.name, tracks.title)
    and tracks.merged_into is null and not tracks.is_retired
    or artists.artist_key is distinct from internal.artist_key(artists.name);
