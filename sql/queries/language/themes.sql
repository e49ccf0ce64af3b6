select
    label,
    playlist_count,
    vector,
    music
from language.themes
where len(vector) > 0
order by label;
