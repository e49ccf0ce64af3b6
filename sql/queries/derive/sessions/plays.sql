-- Creates person_plays: each play of a changed stream, with its person and whether an earlier
-- source of that person has it.
create temporary table people as
with recursive edges as materialized (
    select
        unnest([stream_no, other_no]) as stream_no,
        unnest([other_no, stream_no]) as other_no
    from stream_links
    where stream_links.stream_no in (from searched_streams)
),

reachable as (
    select
        stream_no,
        stream_no as person
    from searched_streams
    union
    select
        edges.other_no as stream_no,
        reachable.person
    from reachable
    inner join edges using (stream_no)
    where reachable.person < edges.other_no
)

select
    stream_no,
    min(person) as person
from reachable
group by stream_no;

create temporary table person_plays as
with repeated as (
    select
        shared_plays.stream_no,
        shared_plays.mark
    from shared_plays
    inner join people using (stream_no)
    inner join people as others on shared_plays.other_no = others.stream_no
    where people.person = others.person and shared_plays.other_no < shared_plays.stream_no
),

-- Catalog format 2 kept only the sessions of a history, and these hashes of its plays.
marked as (
    select
        stream_no,
        mark
    from marked_plays
    semi join people using (stream_no)
    where is_file and mark in (select play_marks.mark + unnest([-1, 0, 1]) from stored.play_marks)
    qualify count(*) over (partition by stream_no) >= 2
),

duplicates as (
    select * from repeated
    union
    select * from marked
)

select
    columns(marked_plays.* exclude (mark)),
    people.person,
    duplicates.mark is not null as is_duplicate
from marked_plays
inner join people using (stream_no)
left join duplicates using (stream_no, mark);
