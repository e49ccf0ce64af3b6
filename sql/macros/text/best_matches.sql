-- The best match of each line (position, line, expects_name) or, where a line with commas is
-- no name or title as a whole, of each of its parts.
create or replace macro internal.best_matches(lines) as table (
    with _parts as (
        select
            position,
            expects_name,
            [line] || if(contains(line, ','), string_split(line, ','), []) as texts,
            generate_subscripts(texts, 1) - 1 as part_no,
            trim(unnest(texts)) as phrase
        from query_table(lines)
    ),

    _line_parts as materialized (
        select
            *,
            row_number() over (order by position, part_no) as phrase_no
        from _parts
    ),

    _best as (
        select
            _line_parts.position,
            _line_parts.part_no,
            contains(_line_parts.texts[1], ' - ') as has_dash,
            len(_line_parts.texts) = 1 as is_alone,
            matches.*  -- noqa: AM04
        from internal.phrase_matches('_line_parts') as matches
        inner join _line_parts on matches.phrase_no = _line_parts.phrase_no
        -- SQL does not parse negation, and must not match "no rap" as "rap".
        where
            not regexp_matches(_line_parts.phrase, '(?i)\b(no|not|without|but|except)\b')
            or matches.kind = 'song'
            or (
                matches.fit != 'part'
                and (matches.cut = 'dash' or coalesce(matches.rest, '') = '')
            )
        qualify
            row_number() over (
                partition by matches.phrase_no
                order by
                    _line_parts.expects_name and matches.kind = 'theme' asc,
                    matches.weight desc, matches.song_no asc, matches.artist_no asc
            ) = 1
    )

    select * from _best  -- noqa: AM04
    -- What follows a dash is a title to its end, commas and all.
    where part_no = 0 or not has_dash
    qualify
        (part_no = 0) = bool_or(
            part_no = 0 and (has_dash or is_alone or (coalesce(rest, '') = '' and fit != 'part'))
        ) over (partition by position)
);
comment on macro table internal.best_matches is 'The best match of each line.';
