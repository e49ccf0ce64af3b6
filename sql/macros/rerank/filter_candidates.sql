-- One row per candidate in `scores` that passes `constraints` and is not a seed's song. `tracks`
-- has the rows of describe_tracks for the candidates and the seeds.
-- A cost is based on the logarithm of the rank, which is comparable across methods.
create or replace macro internal.filter_candidates(seeds, scores, tracks, constraints) as table (
    with _seed_titles as (
        select
            _seed.request_id,
            coalesce(_track.base_key, _seed.base_key) as base_key,
            list({
                'work_key': _track.work_key,
                'artist_nos': coalesce(_track.artist_nos, [_seed.artist_no]),
                'artist_key': coalesce(split_part(_track.song_key, '|', 1), _seed.artist_key)
            }) as songs
        from query_table(seeds) as _seed
        left join query_table(tracks) as _track using (track_no)
        group by all
    ),

    -- A seed that matched only its artist may be one of their songs under another title.
    _seed_artists as (
        select
            request_id,
            artist_no,
            list(title_key) filter (where song_no is null and title_key is not null) as title_keys,
            list(internal.is_alphabetic(title_key)) as scripts
        from query_table(seeds)
        where weight > 0
        group by request_id, artist_no
    )

    select
        _score.* exclude (candidate_rank),  -- noqa: AM04
        _constraints.n,
        _constraints.per_artist,
        _track.work_key,
        _track.artist_no,
        _seed_artists.artist_no is not null as is_by_seed_artist,
        -- A single playlist can tag a song with a genre that is atypical of its artist.
        _constraints.genre is not null
        and internal.has_genre(_track.main_genres, _constraints.genre) is not true
            as is_genre_outlier,
        ln(_score.candidate_rank + 4)
        + _constraints.adventure * 0.8 * ln(1 + _track.playlist_count)
        + if(list_has_any(_track.artist_nos, _constraints.disliked_artists), 1.5, 0)
        + if(_seed_titles.base_key is null, 0, 2)
        + if(_seed_artists.artist_no is null, 0, 1.5 * _constraints.adventure) as cost
    from query_table(scores) as _score
    inner join query_table(tracks) as _track on _score.track_no = _track.track_no
    left join _seed_titles
        on _score.request_id = _seed_titles.request_id and _track.base_key = _seed_titles.base_key
    left join _seed_artists
        on
            _score.request_id = _seed_artists.request_id
            and _track.artist_no = _seed_artists.artist_no
    cross join query_table(constraints) as _constraints
    -- A single expression keeps the optimizer from turning these conditions into joins.
    where case
        when
            _track.work_key is null or not internal.passes_filters(
                _constraints, _track.artist_nos, _track.is_clean, _track.year, _track.genres
            )
            then false
        when
            _seed_artists.title_keys is not null and internal.may_be_seed_title(
                split_part(_track.song_key, '|', 2), _seed_artists.title_keys, _seed_artists.scripts
            )
            then false
        else coalesce(len(list_filter(
            _seed_titles.songs,
            lambda seed: internal.is_same_song(
                seed, _track.base_key, _track.work_key, _track.artist_nos, _track.song_key
            )
        )), 0) = 0
    end
);
comment on macro table internal.filter_candidates is
'The candidates in `scores` that pass `constraints`.';
