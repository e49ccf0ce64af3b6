-- The stages of recommend/pipeline.py, for the requests in the relation `_seeds`.
-- `is_batch` adds prune_candidates, which costs a single request more to plan than it saves.
create or replace macro internal.generate_lists(
    track_count, method_name, setting_values, artist_limit, artist_names, genre_name, year_range,
    is_clean_only, mood_words, feature_ranges := null, is_batch := false
) as table (
    with _constraints as materialized (
        select * from internal.build_constraints(
            track_count, artist_limit, artist_names, genre_name, year_range, is_clean_only
        )
    ),

    _scored as (
        select
            request_id,
            track_no,
            score,
            null::varchar as reason,
            false as is_fallback,
            row_number() over (partition by request_id order by score desc, track_no asc)
                as candidate_rank
        from internal.score_checked(
            method_name,
            -- A filter may reject most candidates. A mood reorders them, so it must not see many.
            case
                when not internal.is_constant_true(feature_ranges is null) then 5000
                when
                    internal.is_constant_true(mood_words is null)
                    and not internal.is_constant_true(
                        artist_names is null and genre_name is null and year_range is null
                        and not is_clean_only
                    )
                    then 5000
                when internal.check_track_count(track_count) <= 40 then 250
                when track_count <= 160 then 1000
                else 5000
            end,
            setting_values
        )
    ),

    _requests as (select distinct request_id from _seeds),

    -- A requested genre's popular songs are relevant, even if no seed leads to them.
    _with_fallback as (
        select * from _scored
        union all by name
        select
            _requests.request_id,
            _popular.track_no,
            true as is_fallback,
            row_number() over (partition by _requests.request_id order by _popular.track_no)
                as candidate_rank
        from internal.popular_tracks('_constraints', 100 + 20 * track_count) as _popular
        cross join _requests
        where genre_name is not null
    ),

    _in_ranges as (
        select _unfiltered.*  -- noqa: AM04
        from
            query_table(
                if(internal.is_constant_true(genre_name is null), '_scored', '_with_fallback')
            ) as _unfiltered
        semi join internal.tracks_in_ranges(feature_ranges) using (track_no)
    ),

    _candidates as (
        select *  -- noqa: AM04
        from query_table(
            case
                when not internal.is_constant_true(feature_ranges is null) then '_in_ranges'
                when internal.is_constant_true(genre_name is null) then '_scored'
                else '_with_fallback'
            end
        )
    ),

    _mood as materialized (select * from internal.parse_mood(mood_words, null)),

    _boosted as (
        select
            request_id,
            track_no,
            mood_score as score,
            if(is_estimate, mood_reason, null) as reason,
            is_fallback,
            row_number() over (
                partition by request_id, is_fallback order by mood_score desc, track_no asc
            ) as candidate_rank
        from internal.boost_by_mood(
            '_candidates', (select _mood.high from _mood), (select _mood.low from _mood)
        )
    ),

    _pruned as (select * from internal.prune_candidates('_seeds', '_scored', track_count)),

    _scores as materialized (
        select
            *,  -- noqa: AM04
            is_fallback::integer as part,
            1 as share
        from query_table(
            case
                when not internal.is_constant_true(mood_words is null) then '_boosted'
                when
                    is_batch and internal.is_constant_true(
                        artist_names is null and genre_name is null and year_range is null
                        and not is_clean_only and feature_ranges is null
                    )
                    then '_pruned'
                else '_candidates'
            end
        )
    ),

    _list as materialized (
        select * from internal.select_tracks('_seeds', '_scores', '_constraints')
    )

    select
        request_id,
        rank,
        track_id,
        uri,
        title,
        artist,
        round(coalesce(score, 0), 4) as score,
        reason
    from internal.explain_list(
        '_seeds', '_list', 'serving.neighbours', (select coverage.nouns from serving.coverage)
    )
);
comment on macro table internal.generate_lists is 'A list for each request in `_seeds`.';
