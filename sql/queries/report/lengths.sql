-- One row per playlist.
select count(*) as length
from playlist_tracks
group by playlist_id;
