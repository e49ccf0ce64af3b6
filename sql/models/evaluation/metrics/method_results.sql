-- One row per task and metric for the method under evaluation, as it is stored.
create view method_results as
with recommended as (
    select
        requests.task,
        requests.request_id,
        unnest(lists.track_ids) as track_id
    from requests
    inner join lists on requests.request_id = lists.request_id
),

coverage as (
    select
        task,
        'coverage' as metric,
        count(distinct request_id) as lists,
        count(distinct track_id) / (select count_if(playlist_count > 0) from track_stats) as value
    from recommended
    group by rollup (task)
),

metrics as (
    select * from internal.confidence_intervals(method_scores)
    union all by name
    select * from coverage
)

select
    tasks.task_no,
    coalesce(metrics.task, 'all') as task,
    metrics.lists,
    metrics.metric,
    metrics.value,
    metrics.margin
from metrics
left join tasks on metrics.task = tasks.task
where metrics.task is null or (select max(others.task_no) from tasks as others) > 1;
