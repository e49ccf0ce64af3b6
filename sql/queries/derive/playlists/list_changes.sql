-- The source of each version that has just displaced another, or that is stale.
select
    source_id,
    is_stale
from playlist_versions
where
    is_stale or is_current and not was_current and playlist_id in (
        select others.playlist_id from playlist_versions as others
        where
            not others.is_current and not others.is_stale
            and (others.was_current or others.previous_id is null)
    );
