-- One row per track of each request's nearest playlists, with the sum of those playlists' weights.
-- Terms are weighted by inverse frequency. A playlist's weight is quadratic in its similarity above
-- a baseline, up to 1e6. Weights are integers, so sums are independent of order.
create or replace macro internal.knn_scores(seeds, neighbours, settings) as table (
    with _weighted_terms as (
        select
            request_id,
            playlist_nos,
            strengths,
            round(1e4 * case kind
                when 'song' then least(frequency, 1) * pow(playlist_count, -0.25)
                when 'artist'
                    then
                        coalesce(settings['artists'], 1) * sqrt(frequency)
                        * pow(playlist_count, -0.4)
                when 'word'
                    then coalesce(settings['title'], 0.08) * frequency * pow(playlist_count, -0.2)
            end) as weight
        from internal.request_terms(seeds, 160)
    ),

    _postings as (
        select
            request_id,
            weight,
            unnest(playlist_nos) as playlist_no,
            unnest(strengths) as strength
        from _weighted_terms
    ),

    _overlaps as (
        select
            request_id,
            playlist_no,
            sum(weight * strength) as similarity
        from _postings
        group by request_id, playlist_no
    ),

    _nearest as (
        select
            request_id,
            max(
                internal.pack(least(similarity, 6e10), playlist_no),
                least(greatest(neighbours, 1), 50000)::bigint
            ) as nearest
        from _overlaps
        where similarity > 0
        group by request_id
    ),

    _ranked as (
        select
            request_id,
            internal.unpack_value(nearest[1]) as max_similarity,
            -- Below the last neighbour's similarity, so that equal similarities get nonzero
            -- weights.
            0.8::double * internal.unpack_value(nearest[-1]) as baseline,
            unnest(nearest) as neighbour
        from _nearest
    ),

    _neighbours as (
        select
            request_id,
            internal.unpack_id(neighbour) as playlist_no,
            ceil(1e6 * pow(
                (internal.unpack_value(neighbour) - baseline) / (max_similarity - baseline), 2
            )) as weight
        from _ranked
    ),

    _entries as (
        select
            _neighbours.request_id,
            _neighbours.weight,
            unnest(playlists.tracks) as track_no
        from serving.playlists
        inner join _neighbours on playlists.playlist_no = _neighbours.playlist_no
    )

    select
        request_id,
        track_no,
        sum(weight) as knn_score,
        count(*) as playlist_count
    from _entries
    group by request_id, track_no
);
comment on macro table internal.knn_scores is
'The kNN score of each track in the playlists nearest to each request.';
