-- Every word is padded with spaces, so that `contains` matches whole words only.
create or replace macro internal.format_genres(genres) as
' ' || replace(lower(array_to_string(genres, ' , ')), '-', ' ') || ' ';
comment on macro internal.format_genres is 'A list of genres as one normalized string.';
