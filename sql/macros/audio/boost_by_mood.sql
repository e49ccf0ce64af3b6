-- The rows of `candidates` (track_no, candidate_rank) that have the mood's features, each with its
-- fit less 0.04 for every factor of ten in its rank.
create or replace macro internal.boost_by_mood(candidates, raised, lowered) as table (
    with _track_nos as (select distinct track_no from query_table(candidates))

    select
        _candidates.*,  -- noqa: AM04
        _fits.fit - 0.04 * log10(1 + (_candidates.candidate_rank - 1) / 5) as mood_score,
        _fits.is_estimate,
        _fits.reason as mood_reason
    from query_table(candidates) as _candidates
    inner join internal.mood_fit('_track_nos', raised, lowered) as _fits using (track_no)
);
comment on macro table internal.boost_by_mood is 'Scores `candidates` by a mood and by their rank.';
