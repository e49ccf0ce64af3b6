-- The uncached recordings. Genres are merged, so a recording that has some is requested too.
select
    track_id,
    popularity,
    mbid as key
from incomplete_tracks
anti join recordings using (mbid);
