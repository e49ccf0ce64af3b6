create or replace macro song_key(artist, title) as internal.song_key(artist, title);
comment on macro song_key is
'The key shared by all releases of a song: normalized lead artist and title.';
