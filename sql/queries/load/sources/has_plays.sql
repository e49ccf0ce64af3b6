with histories as (
    select source_id from stored.plays
    union
    select source_id from stored.play_marks
)

select count(*) > 0 as has_plays from histories
where list_contains($source_ids::integer[], source_id);
