create or replace macro similar_artists(artist_name, n := 10) as table (
    with _seeds as materialized (
        select
            coalesce(_matches.artist_no, error(format(
                'The catalog has no artist called "{}". Check the spelling.', artist_name
            ))) as artist_no
        from (select 1) as _request
        left join internal.match_artists([artist_name::varchar]) as _matches on true
    )

    select
        row_number() over (order by _similar.similarity desc, artist_no asc) as rank,
        artists.artist_ids[1] as artist_id,
        artists.name as artist,
        _similar.similarity,
        _similar.shared_playlists
    from internal.find_similar_artists('_seeds', n) as _similar
    inner join serving.artists using (artist_no)
    order by rank
);
comment on macro table similar_artists is 'The artists most like one, given by name.';
