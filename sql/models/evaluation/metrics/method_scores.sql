-- One row per list of the method under evaluation, as it is stored.
create view method_scores as
with request_sizes as (
    select
        requests.request_id,
        requests.task,
        requests.playlist_id,
        len(requests.seed_ids) as seeds,
        len(requests.hidden_ids) as hidden,
        requests.list_length,
        lists.ms
    from requests
    inner join lists on requests.request_id = lists.request_id
),

with_metrics as (from request_sizes inner join list_metrics using (request_id))

select columns(* exclude (request_id)) from with_metrics;
