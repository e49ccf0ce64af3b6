-- Drops the rows of `scores` that rerank cannot select for an unfiltered list of `track_count`
-- tracks, from `seeds` that are all tracks. These are the rows after the first `track_count`
-- artists that each have a candidate with no penalty, so the lists do not change.
create or replace macro internal.prune_candidates(seeds, scores, track_count) as table (
    with _all_scores as materialized (select * from query_table(scores)),

    _top_scores as (
        select * from _all_scores
        where candidate_rank <= 8 * track_count
    ),

    _top_track_nos as (
        select track_no from _top_scores
        union
        select track_no from query_table(seeds)
    ),

    _top_tracks as materialized (select * from internal.describe_tracks('_top_track_nos')),

    _seed_keys as (
        select
            _seed.request_id,
            _top_tracks.base_key
        from query_table(seeds) as _seed
        inner join _top_tracks using (track_no)
    ),

    -- rerank penalizes a seed's title, and each version of a title but the first.
    _unpenalized as (
        select
            request_id,
            min(_top_scores.candidate_rank) as title_rank,
            min_by(_top_tracks.artist_no, _top_scores.candidate_rank) as artist_no
        from _top_scores
        inner join _top_tracks using (track_no)
        anti join _seed_keys using (request_id, base_key)
        where _top_tracks.work_key is not null
        group by request_id, _top_tracks.work_key
    ),

    _cutoffs as (
        select
            request_id,
            min(title_rank) as max_rank
        from _unpenalized
        where artist_no is not null
        group by request_id, artist_no
        qualify row_number() over (partition by request_id order by max_rank) = track_count
    )

    select _all_scores.*  -- noqa: AM04
    from _all_scores
    left join _cutoffs using (request_id)
    where _all_scores.candidate_rank <= coalesce(_cutoffs.max_rank, _all_scores.candidate_rank)
);
comment on macro table internal.prune_candidates is
'The rows of `scores` that may be in a list of `track_count` tracks.';
