select
    songs,
    clean_songs,
    has_genres,
    has_years
from serving.coverage;
