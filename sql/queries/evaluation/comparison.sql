-- One row per task and method of a run, with the mean of all tasks last.
select
    method,
    task,
    max(lists) as lists,
    map(list(metric), list([value, margin])) as estimates
from evaluation.results
where run_id = $run_id
group by method, task, task_no
order by task_no asc nulls last, max(value) filter (where metric = $headline) desc, method;
