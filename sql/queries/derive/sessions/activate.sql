-- A track of a file with plays is in the catalog only while a session or a playlist has it.
with histories as (
    select distinct source_facts.source_id
    from stored.source_facts
    inner join stored.mentions using (mention_id)
    where mentions.is_play
),

listed as (
    select unnest(mention_ids) as mention_id
    from stored.source_playlists
    semi join histories using (source_id)
)

update stored.mentions set is_active = not is_active
where is_play and is_active != (mention_id in (select listed.mention_id from listed));
