-- Writes the rows of track_identifiers that differ from their derivation.
create temporary table changed_identifiers as
with derived as (
    select
        track_ids.track_id,
        external_ids.kind,
        external_ids.identifier_hash
    from external_ids
    inner join track_ids using (track_no)
),

known as (
    select
        track_id,
        hash(identifier) as identifier_hash
    from stored.track_identifiers
)

select
    track_id,
    identifier_hash,
    derived.kind
from derived
full join known using (track_id, identifier_hash)
where derived.track_id is null or known.track_id is null;

delete from stored.track_identifiers
using changed_identifiers as changed
where
    changed.kind is null and track_identifiers.track_id = changed.track_id
    and hash(track_identifiers.identifier) = changed.identifier_hash;

insert into stored.track_identifiers
select
    track_id,
    changed.kind,
    tracks.uri
from tracks
inner join changed_identifiers as changed using (track_id)
where changed.kind = 'spotify';

insert into stored.track_identifiers
with texts as (
    select unnest([mbid, isrc]) as identifier from stored.source_facts
    where coalesce(mbid, isrc) is not null
    union all
    select unnest(isrcs) as identifier from stored.service_facts
)

select distinct
    changed.track_id,
    changed.kind,
    texts.identifier
from texts
inner join changed_identifiers as changed on hash(texts.identifier) = changed.identifier_hash
where changed.kind != 'spotify'
order by changed.track_id, changed.kind, texts.identifier;

-- A service's reply is kept only while a track has the identifier that it is about.
delete from stored.service_facts
where hash(identifier) not in (select external_ids.identifier_hash from external_ids);
