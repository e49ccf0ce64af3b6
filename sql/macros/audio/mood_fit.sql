create or replace macro internal.mood_fit(candidates, raised, lowered) as table (
    with _candidate_vectors as (select * from internal.mood_vectors(candidates))

    select
        track_no,
        internal.lower_confidence_bound(fit, uncertainty) as fit,
        uncertainty > 0 as is_estimate,
        internal.format_mood_reason(_matched.fit, uncertainty) as reason
    from internal.mood_match('_candidate_vectors', raised, lowered) as _matched
);
comment on macro table internal.mood_fit is
'The mood fit, from 0 to 1, of each track in `candidates` that has the required features.';
