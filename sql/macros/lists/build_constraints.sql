-- The row that read_constraints gives, from the arguments of a public macro. It validates them.
create or replace macro internal.build_constraints(
    track_count, artist_limit, artist_names, genre_name, year_range, is_clean_only
) as table (
    with _unfiltered as (select null::integer[] as excluded_artists),

    _names as (select unnest(internal.convert_to_list(artist_names)) as input_name),

    _filtered as (
        select
            list(coalesce(_matches.artist_no, error(format(
                'The catalog has no artist called "{}". Check the spelling.', _names.input_name
            )))) as excluded_artists
        from _names
        left join internal.match_artists(internal.convert_to_list(artist_names)) as _matches
            using (input_name)
        having (
            select
                case
                    when genre_name is not null and not coverage.has_genres
                        then
                            error(
                                'No loaded file gives any song''s genre: load one, and train again.'
                            )
                    when year_range is not null and not coverage.has_years
                        then
                            error(
                                'No loaded file gives any song''s year: load one, and train again.'
                            )
                    else true
                end
            from serving.coverage
        )
    )

    select
        internal.check_track_count(track_count) as n,
        if(
            artist_limit >= 1,
            least(artist_limit, track_count),
            error(concat('per_artist must be at least 1, got ', artist_limit, '.'))
        ) as per_artist,
        0::double as adventure,
        is_clean_only::boolean as clean,
        excluded_artists,
        null::integer[] as disliked_artists,
        genre_name::varchar as genre,
        null::varchar[] as avoided_genres,
        [list_min(year_range::integer[]), list_max(year_range::integer[])] as years_or_nulls,
        if(year_range is null, null, years_or_nulls) as years
    from query_table(if(
        internal.is_constant_true(
            artist_names is null and genre_name is null and year_range is null
        ),
        '_unfiltered',
        '_filtered'
    ))
);
comment on macro table internal.build_constraints is 'The constraints of a list that SQL requests.';
