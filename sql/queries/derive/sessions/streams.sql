-- Creates streams, one per listener of each history, and marked_plays. The files of one export
-- share a stream_key, until a file with the path of an earlier one begins another export. Only a
-- file's plays are compared with those of other sources.
create temporary table streams as
with listeners as (
    select
        source_id,
        listener,
        min(start_ms) as first_ms,
        max(start_ms) as last_ms
    from stored.plays
    group by source_id, listener
),

repeated as (
    select
        listeners.*,
        sources.load_order,
        sources.fingerprint is not null as is_file,
        row_number() over (
            partition by listeners.listener, sources.path_hashes order by sources.load_order
        ) as repeat_no
    from listeners
    inner join sources using (source_id)
)

select
    * exclude (repeat_no),
    (row_number() over (order by load_order, listener))::integer as stream_no,
    hash(listener, max(repeat_no) over (partition by listener order by load_order)) as stream_key,
    $source_ids::integer[] is null or list_contains($source_ids::integer[], source_id) as is_changed
from repeated;

create temporary table played_songs as
select
    mention_id,
    rank,
    internal.stable_hash(coalesce(artist_key || '|' || title_key, uri)) as song,
    hash(coalesce(lower(artist), uri)) as lead_artist
from stored.mentions
where is_play;

create temporary view marked_plays as
select
    columns(plays.*),
    streams.stream_no,
    streams.load_order,
    streams.is_file,
    columns(played_songs.* exclude (mention_id)),
    played_songs.song + plays.start_ms // 60000 as mark
from stored.plays
inner join streams using (source_id, listener)
inner join played_songs using (mention_id);

-- Pairs of streams that are one person's.
create temporary table stream_links as
select
    stream_no,
    min(stream_no) over (partition by stream_key) as other_no
from streams;

-- Plays that a stream of another source has within a minute.
create temporary table shared_plays (stream_no integer, other_no integer, mark bigint);
create temporary table searched_streams (stream_no integer);
