create or replace macro search_tracks(text, n := 10) as table (
    select
        track_id,
        uri,
        title,
        artist,
        playlist_count as playlists
    from internal.find_songs(text, n)
    order by weight desc, track_no asc
);
comment on macro table search_tracks is
'The top n songs that match `text` by name, or by the words of their artist and title.';
