-- Deletes all records of the sources in $source_ids. Their rows in `sources` stay.
create temporary table cleared_sources as select unnest($source_ids::integer[]) as source_id;

-- A playlist that is read again keeps its id, but its entries must be written again.
update stored.playlist_ids set is_current = false
where
    version_key in (
        select source_playlists.version_key
        from stored.source_playlists
        semi join cleared_sources using (source_id)
    );

delete from stored.source_playlists
where source_id in (from cleared_sources);
delete from stored.source_facts
where source_id in (from cleared_sources);
delete from stored.service_facts
where source_id in (from cleared_sources);
delete from stored.plays
where source_id in (from cleared_sources);
delete from stored.play_marks
where source_id in (from cleared_sources);
delete from rejected_rows
where source_id in (from cleared_sources);

drop table cleared_sources;
