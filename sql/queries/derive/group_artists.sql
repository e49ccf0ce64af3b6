-- Creates artist_entities (the leads, and the guests with a URI), and led_mentions: mention_hashes
-- with each one's artist_no.
create temporary view mention_leads as
select
    columns(mention_hashes.*),
    coalesce(
        mention_hashes.artist_uri_hash, hash_text(joint_leads.artist), mention_hashes.artist_hash
    ) as spelling
from mention_hashes
left join joint_leads using (mention_id);

create temporary table artist_spellings as
with grouped as (
    select
        spelling,
        min(rank) as row_no,
        arg_min(mention_id, rank + if(artist_hash is null, 4294967296, 0)) as mention_id
    from mention_leads
    where spelling is not null
    group by spelling
),

leads as materialized (
    select
        grouped.spelling,
        grouped.row_no,
        mentions.artist_uri as uri,
        coalesce(joint_leads.artist, mentions.artist) as name,
        coalesce(joint_leads.artist_key, mentions.artist_key) as name_key
    from stored.mentions
    inner join grouped using (mention_id)
    left join joint_leads using (mention_id)
),

listed as (
    select
        unnest(guest_uris) as uri,
        unnest(guests) as name
    from stored.source_facts
    semi join mention_hashes using (mention_id)
    where guest_uris is not null
),

guests as (
    select
        (select max(mentions.rank) from stored.mentions)
        + (row_number() over (order by uri))::integer as row_no,
        uri,
        min(name) as name,
        internal.artist_key(min(name)) as name_key
    from listed
    anti join leads using (uri)
    where uri is not null
    group by uri
)

from leads
union all by name
from guests;

create temporary table artist_groups as from group_spellings('artist_spellings');

create temporary table artist_entities as
select
    row_no as artist_no,
    uri,
    name,
    name_key as artist_key
from artist_spellings
where row_no in (select artist_groups.entity_no from artist_groups);

create temporary table led_mentions as
with artist_numbers as (
    select
        artist_spellings.spelling,
        artist_groups.entity_no as artist_no
    from artist_spellings
    inner join artist_groups using (row_no)
)

select
    columns(
        mention_leads.* exclude (
            spelling, artist_hash, artist_key_hash, artist_uri_hash, album_key_hash,
            is_lead_certain, is_joint
        )
    ),
    artist_numbers.artist_no,
    mention_leads.uri_hash is not null and mention_leads.artist_uri_hash is not null
        as has_artist_uri
from mention_leads
left join artist_numbers using (spelling);
