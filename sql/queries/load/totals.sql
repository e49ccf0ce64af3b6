select
    count(*) filter (where kind = 'playlist') as playlists,
    count(*) filter (where kind = 'album') as saved_albums,
    count(*) filter (where kind = 'session') as sessions,
    (select count(*) from playlist_tracks) as entries,
    (select count(*) filter (where merged_into is null and not is_retired) from tracks) as tracks,
    (select count(*) filter (where not is_retired) from artists) as artists,
    (select count(*) filter (where not is_retired) from albums) as albums,
    (select count(*) from audio_features) as tracks_with_features
from playlists;
