-- Counts the plays of $source_ids, their duplicates, and the sessions and entries that they gave.
with counted_sources as (select unnest($source_ids::integer[]) as source_id),

play_counts as (
    select
        count(*) as play_count,
        count(*) filter (where is_duplicate) as duplicate_count
    from person_plays
    semi join counted_sources using (source_id)
),

session_counts as (
    select
        count(distinct session) as session_count,
        count(*) as entry_count
    from session_entries
    semi join counted_sources using (source_id)
)

select * from play_counts cross join session_counts;  -- noqa: AM04
