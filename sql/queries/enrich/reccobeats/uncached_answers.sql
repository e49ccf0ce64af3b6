-- The uncached Spotify ids.
select
    track_id,
    popularity,
    spotify_id as key
from incomplete_tracks
anti join answers using (spotify_id)
where spotify_id is not null;
