select
    song_no,
    score,
    recent_count,
    first_day,
    last_day
from serving.trending;
