create or replace macro internal.list_artist_aliases() as table (
    select
        spelling,
        artist_no,
        name,
        (entry_count + 1) * share::double as weight,
        artist_no < 2000 as is_popular
    from serving.artist_spellings
);
comment on macro table internal.list_artist_aliases is
'The normalized names and aliases of artists, each with its weight in a search.';
