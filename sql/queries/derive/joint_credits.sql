-- Creates joint_tracks, whose artist may be several, and joint_parts: the names in those credits.
create temporary table joint_tracks as
select
    mention_id,
    hash_text(title_key) as title_key_hash,
    artist as guess,
    coalesce(credit, artist) as credit,
    coalesce(uri, title) as song
from stored.mentions
where is_active and is_joint;

create temporary view joint_credits as select distinct credit from joint_tracks;

-- A name that stands before a comma and several different names is an artist's.
create temporary table recurring_leads as
select
    split_part(credit, ',', 1) as name,
    count(distinct hash(credit, song)) as songs
from joint_tracks
where contains(credit, ',') and not regexp_matches(credit, '^[^,]*, (?i:the) ')
group by split_part(credit, ',', 1)
having count(distinct regexp_extract(credit, ', *([^ ,]+)', 1)) > 1;

-- Those and the sources' own leads are the known acts.
create temporary table lead_acts as
with song_counts as (
    select
        artist_key_hash,
        min(mention_id) as mention_id,
        count(distinct hash(artist_hash, coalesce(uri_hash, title_hash))) as songs,
        bool_or(artist_uri_hash is not null) as has_uri
    from mention_hashes
    where is_lead_certain and artist_hash is not null and exists (select 1 from joint_tracks)
    group by artist_key_hash
),

leads as (
    select
        mentions.artist_key,
        song_counts.songs,
        song_counts.has_uri
    from stored.mentions
    inner join song_counts using (mention_id)
    union all
    select
        internal.artist_key(name) as artist_key,
        songs,
        false as has_uri
    from recurring_leads
)

select
    artist_key,
    sum(songs) as songs,
    bool_or(has_uri) as has_uri
from leads
group by artist_key;

create temporary table joint_parts as from split_credits('joint_credits', 'lead_acts');
