-- Writes `playlists`, whose weights and user-added columns stay, and creates rewritten_playlists:
-- those whose entries were deleted here and must be inserted again.
create temporary table rewritten_playlists as
select
    playlist_id,
    version_key
from playlist_versions
where
    is_current and (
        not was_current or previous_id != playlist_id or playlist_id in (
            select playlist_tracks.playlist_id from playlist_tracks
            where playlist_tracks.track_id in (from moved_ids)
        )
    );

create temporary table deleted_playlists as
select playlist_id from previous_playlists anti join playlist_versions using (playlist_id);

delete from playlist_tracks
where
    playlist_id in (
        from deleted_playlists
        union all
        select rewritten_playlists.playlist_id from rewritten_playlists
    );

delete from playlists
where playlist_id in (from deleted_playlists);

-- An earlier version fills the values that the current one lacks. A stale one does not.
create temporary view versioned_playlists as
select
    playlist_versions.playlist_id,
    playlist_versions.is_current,
    playlist_versions.version_order,
    columns(
        source_playlists.* exclude (
            version_key, source_position, name, last_added_at, listener, mention_ids
        )
    ),
    if(kind = 'session', null, source_position) as source_position,
    coalesce(playlist_versions.common_name, source_playlists.name) as name
from stored.source_playlists
inner join playlist_versions using (version_key)
where not playlist_versions.is_stale;

create temporary table changed_playlists as
with with_versions as materialized (
    select distinct playlist_id from playlist_versions
    where not is_current
)

select  -- noqa: AM07
    playlist_id,
    arg_max(columns(* exclude (playlist_id, is_current, version_order)), version_order)
from versioned_playlists
semi join with_versions using (playlist_id)
group by playlist_id
union all by name
select columns(* exclude (is_current, version_order))
from versioned_playlists
anti join with_versions using (playlist_id)
where
    playlist_id in (select rewritten_playlists.playlist_id from rewritten_playlists)
    or playlist_id in (
        select previous_playlists.playlist_id from previous_playlists
        where previous_playlists.version_count > 1
    );

update playlists set
    source_id = changed_playlists.source_id,
    source_position = changed_playlists.source_position,
    external_id = changed_playlists.external_id,
    owner = changed_playlists.owner,
    name = changed_playlists.name,
    description = changed_playlists.description,
    collaborative = changed_playlists.collaborative,
    modified_at = changed_playlists.modified_at,
    num_followers = changed_playlists.num_followers,
    num_edits = changed_playlists.num_edits,
    num_tracks = changed_playlists.num_tracks,
    num_albums = changed_playlists.num_albums,
    num_artists = changed_playlists.num_artists,
    duration_ms = changed_playlists.duration_ms
from changed_playlists
where playlists.playlist_id = changed_playlists.playlist_id;

insert into playlists by name
select columns(*) from changed_playlists
where playlist_id > (select last_ids.playlist_id from last_ids)
order by playlist_id;
