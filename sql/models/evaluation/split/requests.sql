-- One row per test playlist and task, with its seed tracks and its hidden tracks.
create table requests as
with partitioned as (
    select
        task,
        playlist_id,
        list(track_id order by position) filter (where is_seed) as seed_ids,
        list(distinct track_id order by track_id) filter (where not is_seed) as other_ids
    from parts
    group by task, playlist_id
),

queries as (
    select
        task,
        playlist_id,
        coalesce(seed_ids, []) as seed_ids,
        list_filter(
            other_ids, lambda other: not list_contains(coalesce(partitioned.seed_ids, []), other)
        ) as hidden_ids
    from partitioned
)

select
    row_number() over (order by tasks.task_no, queries.playlist_id) as request_id,
    queries.task,
    queries.playlist_id,
    queries.seed_ids,
    queries.hidden_ids,
    if(tasks.has_title, playlists.name, null) as title,
    coalesce(tasks.list_length, tasks.length_factor * len(queries.hidden_ids)) as list_length
from queries
inner join tasks on queries.task = tasks.task
inner join source.playlists on queries.playlist_id = playlists.playlist_id
where len(queries.hidden_ids) > 0;
