-- The uncached ISRCs of tracks that have no Spotify id.
select
    track_id,
    popularity,
    isrc as key
from incomplete_tracks
anti join isrc_answers using (isrc)
where spotify_id is null;
