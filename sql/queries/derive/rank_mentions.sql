-- Ranks the mentions by their first occurrence in the sources, and deletes those that no source
-- has. Creates orphaned_ids: the track ids of the deleted mentions.
create temporary table mention_ranks as
-- A slice has no facts, and names its tracks in its playlists alone.
with occurrences as (
    select
        source_id,
        position::bigint as position,
        mention_id
    from stored.source_facts
    union all
    select
        source_id,
        (1::bigint << 39) + (coalesce(source_position, 0)::bigint << 16)
        + least(generate_subscripts(mention_ids, 1), 65535) as position,
        unnest(mention_ids) as mention_id
    from stored.source_playlists
)

select
    occurrences.mention_id,
    (row_number() over (
        order by
            min((sources.load_order::bigint << 40) + occurrences.position), occurrences.mention_id
    ))::integer as rank
from occurrences
inner join sources using (source_id)
group by occurrences.mention_id;

insert into orphaned_ids
select distinct track_id
from stored.mentions
anti join mention_ranks using (mention_id)
where track_id is not null;

delete from stored.mentions
where mention_id not in (select mention_ranks.mention_id from mention_ranks);

update stored.mentions set rank = mention_ranks.rank
from mention_ranks
where
    mentions.mention_id = mention_ranks.mention_id
    and mentions.rank is distinct from mention_ranks.rank;
