-- One row per metric, for each task and overall (task null): the mean and its 95% margin.
-- Tasks have equal weight in the overall mean. One playlist's scores are correlated across tasks,
-- so the standard error is clustered by playlist.
create or replace macro internal.confidence_intervals(metric_table) as table (
    with _long as (
        unpivot (from query_table(metric_table))
        on columns(* exclude (task, playlist_id))::double
        into name metric value score
    ),

    _scoped as (
        select
            *,
            unnest([task, null]) as scope
        from _long
    ),

    _weighted as (
        select
            scope,
            metric,
            playlist_id,
            score,
            score - avg(score) over in_task as deviation,
            1 / count(*) over in_task / count(distinct task) over in_scope as weight
        from _scoped
        window
            in_scope as (partition by scope, metric),
            in_task as (partition by scope, metric, task)
    ),

    _by_playlist as (
        select
            scope,
            metric,
            count(*) as lists,
            sum(weight * score) as weighted_score,
            sum(weight * deviation) as error
        from _weighted
        group by scope, metric, playlist_id
    )

    -- Rounded, because parallel sums differ in their last digits.
    select
        scope as task,
        metric,
        sum(lists) as lists,
        round(sum(weighted_score), 10) as value,
        round(1.96 * sqrt(sum(error * error) * count(*) / nullif(count(*) - 1, 0)), 10) as margin
    from _by_playlist
    group by scope, metric
);
