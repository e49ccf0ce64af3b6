-- One row per instrumental track. Instrumentalness is also high for some vocal tracks, so the
-- artist's mean must be high too.
create or replace temporary table instrumental_tracks as
select track_id
from main.audio_features
inner join main.tracks using (track_id)
qualify
    instrumentalness >= 0.9
    and coalesce(speechiness, 0) < 0.1
    and avg(instrumentalness) over (partition by artist_id) >= 0.6;
