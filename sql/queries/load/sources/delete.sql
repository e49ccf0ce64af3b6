delete from sources
where list_contains($source_ids::integer[], source_id);
