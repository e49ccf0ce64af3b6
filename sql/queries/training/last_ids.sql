select
    (select max(playlist_id) from main.playlists) as playlist_id,
    (select max(track_id) from main.tracks) as track_id;
