-- One row per song, artist and title word of a request, with the sum of its seeds' weights.
create or replace macro internal.count_terms(seeds) as table (
    select
        request_id,
        term_no,
        kind,
        sum(weight) as frequency
    from (
        select
            request_id,
            weight,
            unnest(['song', 'artist', 'word']) as kind,
            unnest([
                internal.encode_term('song', song_no),
                internal.encode_term('artist', artist_no),
                internal.encode_term('word', word_no)
            ]) as term_no
        from query_table(seeds)
    ) as _seed_terms
    where term_no is not null and weight > 0
    group by request_id, term_no, kind
);
comment on macro table internal.count_terms is 'The terms of each request in `seeds`.';
