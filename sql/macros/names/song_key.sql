create or replace macro internal.song_key(artist, title) as (
    internal.artist_key(artist) || '|' || internal.title_key(title)
);
comment on macro internal.song_key is
'The key shared by all releases of a song: normalized lead artist and title.';
