-- Creates playlist_versions: each source's playlist with its playlist_id, by version_decisions.
-- An id stays with the version that was current, else with the first one that had it.
create temporary table previous_playlists as
select
    playlist_id,
    count(*) as version_count
from stored.playlist_ids
group by playlist_id;

create temporary table playlist_versions as
with decided as materialized (
    select
        version_key,
        source_playlists.source_id,
        coalesce(version_decisions.first_key, version_key) as first_key,
        coalesce(version_decisions.is_current, true) as is_current,
        coalesce(version_decisions.is_stale, false) as is_stale,
        version_decisions.name as common_name,
        playlist_ids.playlist_id as previous_id,
        coalesce(playlist_ids.is_current, false) as was_current,
        (if(source_playlists.kind = 'session', 1, 0)::bigint << 60)
        + (sources.load_order::bigint << 32)
        + coalesce(source_playlists.source_position, 0) as version_order
    from stored.source_playlists
    inner join sources using (source_id)
    left join version_decisions using (version_key)
    left join stored.playlist_ids using (version_key)
),

owners as (
    select
        previous_id,
        arg_min(first_key, version_order + if(was_current, 0, 1::bigint << 61)) as first_key
    from decided
    where previous_id is not null
    group by previous_id
),

kept_ids as (
    select
        first_key,
        min(previous_id) as playlist_id
    from owners
    group by first_key
),

new_ids as (
    select
        first_key,
        (select last_ids.playlist_id from last_ids)
        + (row_number() over (order by decided.version_order, first_key))::integer as playlist_id
    from decided
    anti join kept_ids using (first_key)
    where decided.version_key = first_key
),

all_ids as (
    select * from kept_ids
    union all
    select * from new_ids
)

select
    decided.* exclude (first_key),
    all_ids.playlist_id
from decided
inner join all_ids using (first_key);

delete from stored.playlist_ids
where
    not exists (
        select 1 from playlist_versions as derived
        where
            derived.version_key = playlist_ids.version_key
            and derived.playlist_id = playlist_ids.playlist_id
            and derived.is_current = playlist_ids.is_current
    );

insert into stored.playlist_ids
select
    version_key,
    playlist_id,
    is_current
from playlist_versions
anti join stored.playlist_ids using (version_key);
