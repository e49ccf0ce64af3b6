select playlist_id from numbered_playlists
order by playlist_no;
