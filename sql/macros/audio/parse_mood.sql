-- Parses mood words, given as strings or lists. As on the command line, an explicit feature
-- overrides a named mood's, and a feature on which two named moods conflict is dropped.
create or replace macro internal.parse_mood(to_raise, to_lower) as table (
    with _tokens as (
        select
            unnest(
                regexp_extract_all(translate(lower(_inputs.words), '−–—', '---'), '-?[\pL\pN_]+')
            ) as word,
            _inputs.direction
        from (values (to_raise::varchar, 1), (to_lower::varchar, -1)) as _inputs (words, direction)
    ),

    _matched as (
        select
            mood_words.raised,
            mood_words.lowered,
            if(starts_with(_tokens.word, '-'), -_tokens.direction, _tokens.direction) as direction,
            mood_words.raised = [mood_words.word] as is_explicit
        from _tokens
        left join serving.mood_words on ltrim(_tokens.word, '-') = mood_words.word
        where coalesce(mood_words.word, error(format(
            '"{}" is not a feature or a mood. Did you mean {}? The table mood_words lists them.',
            ltrim(_tokens.word, '-'),
            (
                select max_by(_valid.word, jaro_winkler_similarity(_valid.word, _tokens.word))
                from serving.mood_words as _valid
            )
        ))) is not null
    ),

    _signs as (
        select
            unnest(_matched.raised || _matched.lowered) as feature,
            if(list_contains(_matched.raised, feature), direction, -direction) as sign,
            is_explicit
        from _matched
    ),

    _features as (
        select
            feature,
            coalesce(sum(distinct sign) filter (is_explicit), sum(distinct sign)) as sign,
            bool_or(is_explicit) as is_explicit
        from _signs
        group by feature
    )

    select
        coalesce(list(feature) filter (sign > 0), []) as high,
        coalesce(list(feature) filter (sign < 0), []) as low
    from _features
    having case
        when count(*) = 0
            then error('Name a feature or a mood. The table mood_words lists them.')
        when bool_and(sign = 0) or bool_or(is_explicit and sign = 0)
            then error('The mood both raises and lowers the same feature: remove one of the two.')
        else true
    end
);
comment on macro table internal.parse_mood is
'The features that the mood words raise (high) and lower (low).';
