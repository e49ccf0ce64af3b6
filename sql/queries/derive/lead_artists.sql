-- Finds where the lead ends in each joint credit, and creates joint_leads, with the names after it.
-- A known song of that title decides. Failing that the lead ends at the first "feat.", after the
-- first of several known artists, or after a known name no shorter than the reader's guess.
create temporary table lead_readings as
with pieces as (
    select
        *,
        coalesce(regexp_matches(next_separator, certain_separators()), false) as is_before_guests,
        min(place) filter (where is_before_guests) over (partition by credit) as last_lead_place
    from joint_parts
),

judged as (
    select
        *,
        internal.artist_key(text_so_far) as lead_key,
        place = 0 and bool_and(songs > 0) filter (
            where place <= coalesce(last_lead_place, place)
        ) over (partition by credit) as leads_known_artists
    from pieces
)

select
    joint_tracks.mention_id,
    judged.text_so_far as artist,
    judged.lead_key as artist_key,
    hash_text(judged.lead_key) as artist_key_hash,
    joint_tracks.title_key_hash,
    judged.is_before_guests
    or judged.leads_known_artists
    or judged.next_separator like ',%' and judged.text_so_far in (select name from recurring_leads)
    or judged.place = 0 and judged.songs > 0 and length(judged.name) >= length(joint_tracks.guess)
        as is_likely
from joint_tracks
inner join judged using (credit)
where judged.place <= coalesce(judged.last_lead_place, judged.place);

create temporary table joint_leads as
with certain as (
    select distinct
        artist_key_hash,
        title_key_hash
    from mention_hashes
    semi join lead_readings using (artist_key_hash, title_key_hash)
    where not is_joint
),

scored as (
    select
        lead_readings.*,
        certain.title_key_hash is not null as has_song
    from lead_readings
    left join certain using (artist_key_hash, title_key_hash)
),

leads as (
    select
        mention_id,
        artist,
        artist_key
    from scored
    where has_song or is_likely
    qualify
        row_number() over (
            partition by mention_id order by has_song desc, if(has_song, -1, 1) * length(artist)
        ) = 1
)

select
    mention_id,
    leads.artist,
    leads.artist_key,
    joint_tracks.credit,
    length(coalesce(leads.artist, joint_tracks.guess)) as lead_length
from joint_tracks
left join leads using (mention_id);
