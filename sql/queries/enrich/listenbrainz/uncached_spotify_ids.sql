-- The uncached recordings that have no Spotify URI.
select
    track_id,
    popularity,
    mbid as key
from incomplete_tracks
anti join spotify_ids using (mbid)
where lacks_uri;
