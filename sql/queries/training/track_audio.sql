-- Every track's scaled features, in the order of track_no.
select
    tracks.track_id,
    columns(scaled_audio.*)
from serving.scaled_audio
inner join serving.tracks on scaled_audio.track_no = tracks.track_no
order by scaled_audio.track_no;
