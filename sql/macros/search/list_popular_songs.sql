create or replace macro internal.list_popular_songs(artist_numbers) as table (
    select
        song_no,
        artist_no,
        playlist_count
    from serving.tracks
    where track_no < 30000 and track_no = song_no and list_contains(artist_numbers, artist_no)
);
comment on macro table internal.list_popular_songs is
'The popular songs of the artists in the list `artist_numbers`.';
