-- The sources that have a version of a playlist with several, and whether one is not current.
with versions as (
    select
        source_playlists.source_id,
        playlist_ids.is_current
    from stored.playlist_ids
    inner join stored.source_playlists using (version_key)
    where
        playlist_ids.playlist_id in (
            select others.playlist_id from stored.playlist_ids as others
            where not others.is_current
        )
)

select
    source_id,
    not bool_and(is_current) as is_displaced
from versions
group by source_id;
