-- Creates each group's MusicBrainz ids and ISRCs in group_identifiers, those that may merge groups
-- in trusted_identifiers, and the URIs that a service gives for them in service_uris.
create temporary table group_identifiers as
with listed as (
    select
        mention_groups.group_no,
        source_facts.source_id,
        unnest(['musicbrainz', 'isrc']) as kind,
        unnest([hash_text(source_facts.mbid), hash_text(source_facts.isrc)]) as identifier_hash
    from stored.source_facts
    inner join mention_groups using (mention_id)
    where coalesce(source_facts.mbid, source_facts.isrc) is not null
),

from_files as materialized (
    select distinct * from listed
    where identifier_hash is not null
)

select * from from_files
union all
select
    from_files.group_no,
    null as source_id,
    'isrc' as kind,
    hash(unnest(service_facts.isrcs)) as identifier_hash
from from_files
inner join stored.service_facts on from_files.identifier_hash = hash(service_facts.identifier);

-- An id is a placeholder or an error if it has three titles or six songs, or if it is an ISRC that
-- one source gives to two titles.
create temporary table trusted_identifiers as
with named as materialized (
    select
        group_identifiers.*,
        track_spellings.title_key_hash,
        track_spellings.name_key
    from group_identifiers
    inner join track_spellings on group_identifiers.group_no = track_spellings.row_no
    where
        group_identifiers.identifier_hash in (
            select without_uri.identifier_hash from group_identifiers as without_uri
            where without_uri.group_no >= first_row_without_uri()
        )
),

distrusted as (
    select identifier_hash
    from named
    group by identifier_hash
    having count(distinct title_key_hash) > 2 or count(distinct name_key) > 5
    union
    select identifier_hash
    from named
    where source_id is not null and kind = 'isrc'
    group by identifier_hash, source_id
    having min(title_key_hash) != max(title_key_hash)
)

select distinct
    group_no,
    identifier_hash
from named
anti join distrusted using (identifier_hash);

create temporary table service_uris as
select
    trusted.group_no,
    arg_min(service_facts.uri, (sources.load_order, identifier, service_facts.lookup)) as uri
from trusted_identifiers as trusted
inner join stored.service_facts on trusted.identifier_hash = hash(service_facts.identifier)
inner join sources using (source_id)
where service_facts.uri is not null and trusted.group_no >= first_row_without_uri()
group by trusted.group_no;
