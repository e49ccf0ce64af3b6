select
    playlist_no,
    unnest(tracks) as track_no
from serving.playlists;
