create table if not exists results (
    run_id integer,
    method varchar,
    task_no integer,
    task varchar,
    lists integer,
    metric varchar,
    value double,
    margin double
);
comment on table results is 'One row per run, method, task and metric.';
comment on column results.run_id is 'The run.';
comment on column results.method is 'The method.';
comment on column results.task_no is 'The order of the tasks; null for `all`.';
comment on column results.task is 'The task, or `all` for the mean of the tasks.';
comment on column results.lists is 'Number of lists evaluated.';
comment on column results.metric is
'A column of scores, or coverage: the share of training tracks in any list.';
comment on column results.value is 'The mean.';
comment on column results.margin is 'Half the width of the 95% confidence interval.';
