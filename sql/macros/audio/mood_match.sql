-- The fit is the mean of x over the raised features and 1 - x over the lowered ones. With one of
-- each, the mood score is 2 * fit - 1. A track that lacks one of the features has no row.
-- Estimation errors are correlated, so the uncertainty is the mean of the standard errors.
create or replace macro internal.mood_match(vectors, raised, lowered) as table (
    with _features as (
        select
            mood_words.word,
            list_contains(raised::varchar[], mood_words.word)::float as is_raised,
            list_contains(lowered::varchar[], mood_words.word)::float as is_lowered
        from serving.mood_words
        where mood_words.raised = [mood_words.word]
    ),

    _mood as (
        select
            list(is_raised - is_lowered order by word) as signs,
            list(is_raised + is_lowered order by word) as mask,
            sum(is_lowered) as lowered_count,
            nullif(sum(is_raised + is_lowered), 0) as feature_count
        from _features
    )

    select
        columns(_vectors.* exclude (scaled_values, missing_mask, errors)),
        round(
            (list_inner_product(_vectors.scaled_values, _mood.signs) + _mood.lowered_count)
            / _mood.feature_count,
            6
        ) as fit,
        list_inner_product(_vectors.errors, _mood.mask) / _mood.feature_count as uncertainty
    from query_table(vectors) as _vectors
    cross join _mood
    where list_inner_product(_vectors.missing_mask, _mood.mask) = 0
);
comment on macro table internal.mood_match is
'The mood fit, from 0 to 1, of each track in `vectors`.';
