select
    playlist_id,
    track_id
from main.playlist_tracks;
