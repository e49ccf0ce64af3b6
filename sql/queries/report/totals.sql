select
    (select count_if(kind != 'session') from playlists) as playlists,
    (select count_if(kind = 'session') from playlists) as listening_sessions,
    (select count(*) from playlist_tracks) as entries,
    (select count_if(merged_into is null and not is_retired) from tracks) as tracks,
    (select count(*) from artists) as artists,
    (select count(*) from albums) as albums,
    (select count(*) from audio_features) as with_features,
    (select bool_or(sources.is_demo) from sources) as is_demo;
