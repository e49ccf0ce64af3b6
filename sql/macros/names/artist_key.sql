create or replace macro internal.artist_key(artist) as internal.fold_or_keep(artist, artist);
comment on macro internal.artist_key is 'The normalized artist name, used for matching.';
