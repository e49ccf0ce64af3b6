-- One row for each of up to 100,000 tracks with audio features.
select columns(* exclude (track_id))
from audio_features
order by hash(track_id)
limit 100000;
