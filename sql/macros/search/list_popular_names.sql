create or replace macro internal.list_popular_names() as table (
    select
        titles.spelling,
        titles.song_no,
        null as artist_no,
        tracks.playlist_count + 1 as weight
    from serving.title_spellings as titles
    inner join serving.tracks on titles.song_no = tracks.track_no
    union all
    select
        spelling,
        null as song_no,
        artist_no,
        weight
    from internal.list_artist_aliases()
    where is_popular
);
comment on macro table internal.list_popular_names is
'The normalized titles of popular songs and names of popular artists, with their search weights.';
