-- Creates named_guests: whom the sources list after a track's lead (origin 1), who is in a joint
-- lead's name (2), and who is in its title (3).
-- After "with", or an "ft." that may be feet, stands a name only if it is known or plainly one.
create temporary table credit_texts as
with title_parts as (
    select
        track_no,
        unnest(regexp_split_to_array('^' || title, ' [-–—/] |[()\[\]]')) as part
    from stored.mentions
    inner join track_entities on mentions.mention_id = track_entities.title_mention_id
    where mentions.has_title_credit
),

joint_artists as materialized (
    select
        artist_no,
        name
    from artist_entities
    where uri is null and regexp_matches(name, internal.get_separator_pattern())
),

in_titles as (
    select
        track_no,
        regexp_extract(
            part, '(?i)(?:(?:^| )(?:feat|ft|featuring)[.: ]|^ *(?:duet )?(?:with |w/)) *(.+)', 1
        ) as credit,
        regexp_matches(
            part, '(?i:^ *(feat|ft)[.: ]|\D ft\.|\bfeat\.|\bfeaturing )|^ *([Dd]uet )?with [^a-z]'
        ) as is_sure
    from title_parts
)

select
    track_no,
    3 as origin,
    credit,
    is_sure
from in_titles
where credit != '' and not regexp_matches(credit, '(?i)^(me|you|u|us|it|her|him|love|strings) *$')
union all
-- A track with no facts is from a slice, which names the lead alone.
select
    track_entities.track_no,
    2 as origin,
    joint_artists.name as credit,
    true as is_sure
from track_entities
inner join joint_artists using (artist_no)
semi join track_facts using (track_no);

-- The artists that lead tracks or have a Spotify id.
create temporary table known_acts as
with leads as (
    select
        artist_no,
        count(*) as songs
    from track_entities
    group by artist_no
)

select
    artist_entities.artist_key,
    sum(coalesce(leads.songs, 1)) as songs,
    bool_or(artist_entities.uri is not null) as has_uri
from artist_entities
left join leads using (artist_no)
where leads.songs > 0 or artist_entities.uri is not null
group by artist_entities.artist_key;

create temporary view distinct_credits as select distinct credit from credit_texts;

create temporary table named_guests as
with listed as (
    select
        track_no,
        generate_subscripts(guests, 1) as place,
        unnest(guests) as name,
        guest_uris
    from track_facts
    anti join joint_leads using (mention_id)
    where guests is not null
)

select
    track_no,
    1 as origin,
    place,
    name,
    internal.artist_key(name) as artist_key,
    guest_uris[place] as uri
from listed
union all
select
    mention_tracks.track_no,
    1 as origin,
    joint_parts.place,
    joint_parts.name,
    joint_parts.artist_key,
    null as uri
from joint_leads
inner join joint_parts using (credit)
inner join mention_tracks using (mention_id)
where length(joint_parts.text_so_far) > joint_leads.lead_length
union all
select
    credit_texts.track_no,
    credit_texts.origin,
    pieces.place,
    pieces.name,
    pieces.artist_key,
    null as uri
from credit_texts
inner join split_credits('distinct_credits', 'known_acts') as pieces using (credit)
where credit_texts.is_sure or pieces.songs > 0;
