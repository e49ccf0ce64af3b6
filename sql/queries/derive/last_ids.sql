-- Notes the ids that have been given, so that none is given twice.
update last_ids set
    source_id = greatest(source_id, (select max(sources.source_id) from sources)),
    playlist_id = greatest(playlist_id, (select max(playlists.playlist_id) from playlists)),
    track_id = greatest(track_id, (select max(tracks.track_id) from tracks)),
    artist_id = greatest(artist_id, (select max(artists.artist_id) from artists)),
    album_id = greatest(album_id, (select max(albums.album_id) from albums));
