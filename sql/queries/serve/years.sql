select
    tracks.track_no,
    tracks.year,
    estimated_years.song_no is not null as is_estimate
from serving.tracks
left join serving.estimated_years on tracks.song_no = estimated_years.song_no
where tracks.year is not null;
