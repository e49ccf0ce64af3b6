create or replace view labels as
select
    getvariable('run_id') as run_id,
    getvariable('method') as method;

insert into scores by name
select columns(*) from labels
cross join method_scores
order by task, playlist_id;

insert into results by name
select columns(*) from labels
cross join method_results
order by task_no, metric;
