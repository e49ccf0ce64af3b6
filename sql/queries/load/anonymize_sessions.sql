-- Makes the sessions of $source_id its only record: its plays, its listeners and the tracks that
-- are in no session are deleted.
delete from stored.plays
where source_id = $source_id;

update stored.source_playlists set
    listener = null,
    version_key = internal.version_key(source_id, source_position, null)
where source_id = $source_id;

create temporary table unused_mentions as
select mention_id
from stored.mentions
semi join staged_mentions using (mention_id)
where
    mention_id not in (
        select unnest(source_playlists.mention_ids) from stored.source_playlists
        where source_playlists.source_id = $source_id
    );

delete from stored.source_facts
where source_id = $source_id and mention_id in (from unused_mentions);

delete from stored.mentions
where
    mention_id in (from unused_mentions)
    and mention_id not in (select source_facts.mention_id from stored.source_facts);
