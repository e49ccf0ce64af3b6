-- A filter on genre, year or clean rejects a track that lacks that metadata.
create or replace macro internal.passes_filters(
    constraints, artist_nos, is_clean, year, genres
) as (
    list_has_any(artist_nos, constraints['excluded_artists']) is not true
    and (constraints['clean'] is not true or is_clean)
    and (
        constraints['years'] is null
        or year between constraints['years'][1] and constraints['years'][2]
    )
    and (constraints['genre'] is null or internal.has_genre(genres, constraints['genre']))
    and (
        constraints['avoided_genres'] is null
        or len(list_filter(
            constraints['avoided_genres'], lambda genre: internal.has_genre(genres, genre)
        )) = 0
    )
) is true;
comment on macro internal.passes_filters is
'Whether a track with this metadata passes `constraints`.';
