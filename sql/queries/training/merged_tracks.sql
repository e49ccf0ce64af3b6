select
    track_id,
    merged_into
from main.tracks
where merged_into is not null;
