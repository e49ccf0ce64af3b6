create or replace macro internal.extract_spotify_id(line) as regexp_extract(
    line, 'track[:/]([0-9A-Za-z]{22})\b', 1
);
comment on macro internal.extract_spotify_id is
'The id in a track''s URI or link, or an empty text.';
