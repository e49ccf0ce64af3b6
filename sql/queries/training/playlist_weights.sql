select
    playlist_id,
    weight,
    coalesce(kind = 'session', false) as is_session
from numbered_playlists
order by playlist_no;
