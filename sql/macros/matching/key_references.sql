create or replace macro internal.key_references(refs) as table (
    select
        position,
        name,
        -- A bare word, such as "Adele", may be an artist.
        coalesce(nullif(array_to_string(artists, ';'), ''), name) as credit,
        len(artists) > 0 as has_artist,
        internal.title_key(name) as title_key,
        internal.hash_key(internal.artist_key(artists[1]) || '|' || title_key) as key
    from query_table(refs)
);
comment on macro table internal.key_references is
'The credit, title_key and hashed song_key of each reference (position, name, artists).';
