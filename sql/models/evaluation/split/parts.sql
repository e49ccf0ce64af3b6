-- One row per task and entry of a test playlist that is a seed or is hidden.
create view parts as
with _tested as (
    select
        entries.*,
        test_playlists.length
    from source.playlist_tracks as entries
    inner join test_playlists using (playlist_id)
    where test_playlists.is_tested
)

select
    tasks.task,
    playlist_id,
    position,
    track_id,
    row_number() over (
        partition by tasks.task, playlist_id
        order by
            if(tasks.is_random, internal.seeded_random([playlist_id, tasks.task_no, position]), 0),
            position
    ) <= tasks.seed_count as is_seed
from _tested
inner join tasks on _tested.length between tasks.min_length and tasks.max_length
union all
select
    tasks.task,
    playlist_id,
    position,
    track_id,
    random_rank <= round(tasks.seed_share * length) as is_seed
from internal.shuffled_tracks('_tested')
cross join tasks
where
    is_seed
    or random_rank between round(tasks.hidden_from * length) + 1
    and round(tasks.hidden_until * length);
