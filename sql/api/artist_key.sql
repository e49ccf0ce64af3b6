create or replace macro artist_key(artist) as internal.artist_key(artist);
comment on macro artist_key is 'The normalized artist name, used for matching.';
