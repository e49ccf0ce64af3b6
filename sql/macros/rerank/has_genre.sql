-- `genres` is as format_genres gives it, so that only whole words match.
create or replace macro internal.has_genre(genres, genre) as contains(
    genres, ' ' || replace(lower(genre), '-', ' ') || ' '
);
comment on macro internal.has_genre is 'Whether one of `genres` contains the words of `genre`.';
