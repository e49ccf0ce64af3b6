-- Handles the ids that no entity has now. Users save ids, so their rows stay: merged into the track
-- that the id leads to, or retired.
-- With $deletes_orphans, what only removed sources named is deleted.
create temporary table former_tracks as
with targets as (
    select
        track_matches.id as track_id,
        track_ids.track_id as target_id
    from track_matches
    inner join track_ids on track_matches.entity_no = track_ids.track_no
)

select
    track_id,
    coalesce(targets.target_id, tracks.merged_into) as target_id,
    targets.target_id is null as is_retired,
    $deletes_orphans and track_id in (select orphaned_ids.track_id from orphaned_ids) as is_orphaned
from tracks
anti join track_ids using (track_id)
left join targets using (track_id);

-- A track is deleted together with the ids that were merged into it.
create temporary table deleted_ids as
select former.track_id
from former_tracks as former
left join former_tracks as target on former.target_id = target.track_id
where former.is_retired and (former.is_orphaned or target.is_orphaned);

delete from tracks
where track_id in (from deleted_ids);

update stored.mentions set track_id = null
where track_id in (from deleted_ids);

update tracks set
    uri = if(former_tracks.target_id is null, tracks.uri, null),
    merged_into = former_tracks.target_id,
    is_retired = former_tracks.is_retired,
    explicit = null,
    year = null,
    isrc = null,
    popularity = null
from former_tracks
where tracks.track_id = former_tracks.track_id;

update tracks set genres = null
where genres is not null and (is_retired or merged_into is not null);

-- A merged row must not keep the names that a removed source gave it.
update tracks set
    title = target.title,
    artist_id = target.artist_id,
    album_id = target.album_id,
    song_key = target.song_key,
    duration_ms = target.duration_ms
from former_tracks
inner join tracks as target on former_tracks.target_id = target.track_id
where tracks.track_id = former_tracks.track_id and former_tracks.is_orphaned;

update albums set is_retired = true
where not is_retired and album_id not in (select album_ids.album_id from album_ids);

update artists set is_retired = true, popularity = null, genres = null
where not is_retired and artist_id not in (select artist_ids.artist_id from artist_ids);

delete from albums
where
    $deletes_orphans and is_retired
    and album_id not in (select coalesce(tracks.album_id, 0) from tracks)
    and not exists (
        select 1 from stored.mentions
        where mentions.album = albums.name and albums.uri is null
    );

delete from artists
where
    $deletes_orphans and is_retired
    and artist_id not in (select coalesce(tracks.artist_id, 0) from tracks)
    and artist_id not in (select coalesce(albums.artist_id, 0) from albums)
    and not exists (
        select 1 from stored.mentions
        where mentions.artist_key = artists.artist_key and artists.uri is null
    );
