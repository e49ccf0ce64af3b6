-- `ranges` is a struct or a map from a feature to [minimum, maximum], where null is an open end.
create or replace macro internal.tracks_in_ranges(ranges) as table (
    with _entries as (
        select unnest(map_entries(try_cast(to_json(ranges) as map (varchar, double[])))) as entry
    ),

    _ranges as materialized (
        select
            lower(entry['key']) as feature,
            coalesce(entry['value'][1], '-inf') as minimum,
            coalesce(entry['value'][2], 'inf') as maximum,
            len(entry['value']) = 2 and list_count(entry['value']) > 0 as has_bounds
        from _entries
    ),

    _features as (
        select list(word order by word) as names
        from serving.mood_words
        where raised = [word]
    ),

    _checked as materialized (
        select
            list(case
                when not list_contains(names, feature)
                    then error(format(
                        'There is no feature "{}": choose from {}.',
                        feature,
                        array_to_string(names, ', ')
                    ))
                when has_bounds is not true
                    then error(format('The range of {} must be [minimum, maximum].', feature))
                when minimum > maximum
                    then error(format(
                        'The range of {} is empty: its minimum, {}, exceeds its maximum, {}.',
                        feature,
                        minimum,
                        maximum
                    ))
                else {'feature': feature, 'minimum': minimum, 'maximum': maximum}
            end) as valid_ranges
        from _ranges
        cross join _features
        having if(
            count(*) = 0,
            error('features must be like {''tempo'': [165, 175], ''energy'': [0.8, null]}.'),
            true
        )
    ),

    _bounds as (select unnest(valid_ranges, recursive := true) from _checked),

    _wide as (
        select
            track_no,
            columns(* exclude (track_no))::double
        from internal.feature_values()
    )

    select track_no
    from _wide unpivot (feature_value for feature in (columns(* exclude (track_no))))
    inner join _bounds using (feature)
    where feature_value between minimum and maximum
    group by track_no
    having count(*) = (select count(*) from _ranges)
);
comment on macro table internal.tracks_in_ranges is
'The tracks whose measured features lie within all of `ranges`.';
