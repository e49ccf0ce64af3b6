-- The sum of the stored neighbours of the seeds' songs, artists and title words.
-- setting closeness, 0 to 10: the weight of being close in style to a seed's artist
-- setting title, 0 to 100: the weight of title words
create or replace macro internal.score_item_knn(seeds, depth, settings) as table (
    with _terms as (
        select
            request_id,
            term_no,
            if(
                kind = 'word', coalesce(settings['title'], 0.5) * frequency, sqrt(frequency)
            ) as weight,
            -- The more artists and words a request has, the less the distance from each one counts.
            coalesce(settings['closeness'], 1)
            / greatest(count_if(kind != 'song') over (partition by request_id), 1) as penalty
        from internal.count_terms(seeds)
    ),

    _totals as (
        select
            request_id,
            song_no,
            -- Whole numbers sum to the same total in any order, and faster as doubles.
            sum(ceil(1e8 * weight * exp(-(cost + penalty * distance) / 16))) as total
        from (
            select
                _terms.request_id,
                _terms.weight,
                _terms.penalty,
                unnest(neighbours.song_nos) as song_no,
                unnest(neighbours.costs) as cost,
                unnest(neighbours.distances) as distance
            from serving.neighbours
            inner join _terms using (term_no)
        ) as _pairs
        group by request_id, song_no
    ),

    _top as (
        select
            request_id,
            unnest(max(internal.pack(least(total, 6e10), song_no), depth)) as packed
        from _totals
        anti join query_table(seeds) using (request_id, song_no)
        group by request_id
    )

    select
        request_id,
        internal.unpack_id(packed) as track_no,
        internal.unpack_value(packed) / 1e8 as score
    from _top
);
comment on macro table internal.score_item_knn is 'The item-knn method.';
