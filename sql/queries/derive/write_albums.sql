-- Writes the albums of the tracks, and creates track_albums: each track's album_id.
create or replace temporary macro album_key(artist_id, album_key_hash) as (
    if(album_key_hash is null, null, hash(artist_id, album_key_hash))
);

create temporary table album_mentions as
select
    track_entities.track_no,
    mention_hashes.mention_id,
    mention_hashes.rank,
    mention_hashes.album_uri_hash,
    mention_hashes.album_hash,
    mention_hashes.album_key_hash,
    artist_ids.artist_id,
    coalesce(album_uri_hash, album_key(artist_ids.artist_id, album_key_hash)) as spelling
from mention_hashes
inner join track_entities on mention_hashes.mention_id = track_entities.album_mention_id
left join artist_ids on track_entities.artist_no = artist_ids.artist_no;

create temporary table album_spellings as
select
    spelling,
    min(rank) as row_no,
    arg_min(mention_id, precedence(rank, album_hash is not null)) as mention_id,
    any_value(album_uri_hash) as uri,
    arg_min(album_hash, rank) as name,
    arg_min(artist_id, rank) as artist_id,
    album_key(arg_min(artist_id, rank), arg_min(album_key_hash, rank)) as name_key
from album_mentions
group by spelling;

create temporary table album_groups as from group_spellings('album_spellings');

create temporary view album_entities as
select
    album_groups.entity_no,
    columns(album_spellings.*)
from album_spellings
inner join album_groups using (row_no)
where row_no = album_groups.entity_no;

create temporary table known_albums as
select
    album_id as id,
    hash_text(uri) as uri,
    hash_text(name) as name,
    album_key(artist_id, hash_text(lower(name))) as name_key,
    artist_id,
    is_retired
from albums;

create temporary view album_matches as
from match_ids('album_entities', 'known_albums', 'no_claims');

create temporary table album_ids as
select
    entity_no,
    id as album_id
from assign_ids('album_entities', 'album_matches', (select album_id from last_ids));

create temporary table changed_albums as
select
    album_ids.album_id,
    album_entities.mention_id,
    album_entities.artist_id
from album_entities
inner join album_ids using (entity_no)
left join known_albums as known on album_ids.album_id = known.id
where
    known.is_retired is not false
    or hash(known.uri, known.name, known.artist_id)
    != hash(album_entities.uri, album_entities.name, album_entities.artist_id);

merge into albums
using (
    select
        changed_albums.album_id,
        mentions.album_uri as uri,
        mentions.album as name,
        changed_albums.artist_id
    from stored.mentions
    inner join changed_albums using (mention_id)
    order by changed_albums.album_id
) as derived on albums.album_id = derived.album_id
when matched then
    update set
        uri = derived.uri, name = derived.name, artist_id = derived.artist_id, is_retired = false
when not matched then
    insert (album_id, uri, name, artist_id)
    values (derived.album_id, derived.uri, derived.name, derived.artist_id);

create temporary table track_albums as
select
    album_mentions.track_no,
    album_ids.album_id
from album_mentions
inner join album_spellings using (spelling)
inner join album_groups on album_spellings.row_no = album_groups.row_no
inner join album_ids on album_groups.entity_no = album_ids.entity_no;

drop table album_mentions;
