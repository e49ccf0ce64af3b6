-- The nearest artists to those in the relation `seed_artists`, by their mean score.
create or replace macro internal.find_similar_artists(seed_artists, max_count) as table (
    with _pairs as (
        select
            unnest(artist_neighbours.artist_nos) as artist_no,
            unnest(artist_neighbours.scores) as score,
            unnest(artist_neighbours.shared_counts) as shared_count
        from serving.artist_neighbours
        semi join query_table(seed_artists) using (artist_no)
    )

    select
        artist_no,
        round(sum(score::decimal(5, 4)) / (select count(*) from query_table(seed_artists)), 4)
            as similarity,
        max(shared_count)::integer as shared_playlists
    from _pairs
    anti join query_table(seed_artists) using (artist_no)
    group by artist_no
    order by similarity desc, artist_no asc
    limit internal.check_track_count(max_count)
);
comment on macro table internal.find_similar_artists is
'The `max_count` artists nearest to `seed_artists`.';
