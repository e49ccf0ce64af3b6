-- Compares the changed streams that have not been searched with those of other sources, and marks
-- the streams that prove to be the same person's as changed. They are, if they share two plays, and
-- half of what one of them played during the other's period.
create or replace temporary table pending_streams as
select stream_no from streams
anti join searched_streams using (stream_no)
where is_changed;

insert into searched_streams from pending_streams;

create or replace temporary table new_shared_plays as
with nearby as (
    select
        stream_no,
        source_id,
        mark,
        mark + unnest([-1, 0, 1]) as near_mark
    from marked_plays
    semi join pending_streams using (stream_no)
    where is_file and (select count(distinct streams.source_id) from streams) > 1
)

select distinct
    nearby.stream_no,
    others.stream_no as other_no,
    nearby.mark
from marked_plays as others
inner join nearby on others.mark = nearby.near_mark and others.source_id != nearby.source_id;

insert into shared_plays from new_shared_plays;

insert into stream_links
with pairs as (
    select
        stream_no,
        other_no,
        count(*) as shared_count
    from new_shared_plays
    group by stream_no, other_no
    having count(*) >= 2
),

sides as (
    select
        *,
        unnest([stream_no, other_no]) as counted_no,
        unnest([other_no, stream_no]) as period_no
    from pairs
)

select
    sides.stream_no,
    sides.other_no
from sides
inner join streams as counted on sides.counted_no = counted.stream_no
inner join streams as period on sides.period_no = period.stream_no
inner join stored.plays
    on counted.source_id = plays.source_id and counted.listener = plays.listener
where plays.start_ms between period.first_ms - 120000 and period.last_ms + 120000
group by sides.stream_no, sides.other_no, sides.counted_no, sides.shared_count
having 2 * sides.shared_count >= count(*);

update streams set is_changed = true
where
    not is_changed and stream_no in (
        select unnest([stream_links.stream_no, stream_links.other_no])
        from stream_links
        where
            stream_links.stream_no in (from pending_streams)
            or stream_links.other_no in (from pending_streams)
    );
