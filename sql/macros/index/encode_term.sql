-- Songs, artists and title words are all *terms* of one inverted index over playlists. The encoding
-- is never reversed: serving.terms stores each term's kind.
create or replace macro internal.encode_term(kind, number) as (
    3 * number + case kind when 'song' then 0 when 'artist' then 1 when 'word' then 2 end
)::integer;
comment on macro internal.encode_term is 'The term_no of a song, artist or word in serving.terms.';
