-- Creates track_matches (the track that each existing id now leads to), track_ids, and
-- moved_ids: the ids that playlist_tracks holds for mentions whose track has changed.
create temporary view keyed_tracks as
select
    track_no as entity_no,
    uri_hash as uri,
    recording_key(artist_key_hash, title_key_hash, explicit_mark) as name_key
from track_entities;

create temporary table known_tracks as
select
    track_id as id,
    hash_text(uri) as uri,
    recording_key(
        hash_text(split_part(song_key, '|', 1)),
        hash_text(split_part(song_key, '|', 2)),
        internal.parse_explicit_tag(title)
    ) as name_key,
    hash(
        hash_text(title), artist_id, album_id, duration_ms, explicit, year, genres, isrc, popularity
    ) as row_hash,
    merged_into is null and not is_retired as is_current
from tracks;

-- An id follows the mentions that have it. Without one, a merged id follows its target.
create temporary view track_claims as
select
    previous_id as id,
    track_no as entity_no,
    1 as priority
from mention_tracks
where previous_id in (select tracks.track_id from tracks);

create temporary table track_matches as
with direct as materialized (from match_ids('keyed_tracks', 'known_tracks', 'track_claims')),

by_target as materialized (
    select
        tracks.track_id as id,
        targets.entity_no,
        3 as priority
    from tracks
    inner join direct as targets on tracks.merged_into = targets.id
    anti join direct as own on tracks.track_id = own.id and own.priority < 3
)

select
    id,
    entity_no,
    priority
from direct
anti join by_target using (id)
union all
select * from by_target;

create temporary table track_ids as
select
    entity_no as track_no,
    id as track_id
from assign_ids('keyed_tracks', 'track_matches', (select track_id from last_ids));

create temporary table mention_track_ids as
select
    mention_tracks.mention_id,
    mention_tracks.previous_id,
    track_ids.track_id,
    track_no
from mention_tracks
inner join track_ids using (track_no);

create temporary table moved_ids as
select distinct coalesce(tracks.merged_into, tracks.track_id) as track_id
from mention_track_ids
inner join tracks on mention_track_ids.previous_id = tracks.track_id
where coalesce(tracks.merged_into, tracks.track_id) != mention_track_ids.track_id;

-- A mention keeps an id that still leads to its track, and so regains it if a merge is undone.
update stored.mentions set track_id = mention_track_ids.track_id
from mention_track_ids
anti join track_matches
    on
        mention_track_ids.previous_id = track_matches.id
        and mention_track_ids.track_no = track_matches.entity_no
where mentions.mention_id = mention_track_ids.mention_id;
