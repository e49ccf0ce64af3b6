-- The playlists that may be versions of one another, by group and in load order: from different
-- sources, with one Spotify id, or one name, owner and id. A browser's " (1)" is no part of a name.
with labelled as materialized (
    select
        version_key,
        source_id,
        coalesce(starts_with(external_id, 'spotify:playlist:'), false) as is_certain,
        regexp_replace(trim(name), ' ?\(\d{1,3}\)$', '') as plain_name,
        if(is_certain, hash(external_id), hash(external_id, owner, lower(plain_name))) as group_key
    from stored.source_playlists
    where coalesce(external_id, name) is not null
),

contested as (
    select group_key
    from labelled
    group by group_key
    having min(source_id) != max(source_id)
)

select
    labelled.*,
    source_playlists.name,
    source_playlists.modified_at,
    source_playlists.last_added_at,
    source_playlists.mention_ids
from labelled
semi join contested using (group_key)
inner join stored.source_playlists using (version_key, source_id)
inner join sources using (source_id)
order by labelled.group_key, sources.load_order, source_playlists.source_position;
