-- Each stored clustering yields one list, by round-robin over its clusters, each ordered by the
-- raised features. Returns the list whose first n tracks have the highest mean fit.
create or replace macro internal.mood_minmax(raised, lowered, depth, n) as table (
    with _tracks as materialized (
        select
            _overall.track_no,
            _overall.fit,
            coalesce(_raised.fit, _overall.fit) as raised_fit
        from internal.mood_match('serving.minmax_vectors', raised, lowered) as _overall
        left join internal.mood_match('serving.minmax_vectors', raised, []) as _raised
            on _overall.track_no = _raised.track_no
        where _overall.uncertainty = 0
    ),

    _cluster_tops as (
        select
            minmax_clusters.round_no,
            max_by(_tracks.track_no, _tracks.raised_fit - 1e-14 * _tracks.track_no, depth)
                as track_nos
        from serving.minmax_clusters
        inner join _tracks on minmax_clusters.track_no = _tracks.track_no
        group by minmax_clusters.round_no, minmax_clusters.cluster
    ),

    _cluster_ranks as (
        select
            round_no,
            unnest(track_nos) as track_no,
            generate_subscripts(track_nos, 1) as cluster_rank
        from _cluster_tops
    ),

    _lists as materialized (
        select
            _cluster_ranks.round_no,
            _cluster_ranks.track_no,
            _cluster_ranks.cluster_rank,
            _tracks.fit,
            row_number() over (
                partition by _cluster_ranks.round_no
                order by
                    _cluster_ranks.cluster_rank asc,
                    _tracks.raised_fit desc,
                    _cluster_ranks.track_no asc
            ) as rank
        from _cluster_ranks
        inner join _tracks on _cluster_ranks.track_no = _tracks.track_no
    ),

    _best_round as (
        select round_no
        from _lists
        where rank <= n
        group by round_no
        order by round(avg(fit), 6) desc, round_no asc
        limit 1
    )

    select
        _lists.track_no,
        1 / _lists.rank as score,
        format('{:.0f}% on the mood, no. {} in its cluster', 100 * _lists.fit, _lists.cluster_rank)
            as reason
    from _lists
    semi join _best_round on _lists.round_no = _best_round.round_no
    where _lists.rank <= depth
);
comment on macro table internal.mood_minmax is
'A mood list by MinMax, diversified across clusters.';
