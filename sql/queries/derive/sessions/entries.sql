-- Groups person_plays into sessions, and creates session_entries. A run of plays ends at a pause of
-- $pause_minutes. A skipped song counts, since it was queued with the others.
create temporary table session_entries as
with paused as (
    select
        *,
        start_ms - lag(start_ms + played_ms) over timeline > $pause_minutes * 60000 as is_first
    from person_plays
    where not is_duplicate
    window timeline as (partition by person order by start_ms, song, played_ms)
),

runs as (
    select
        *,
        coalesce(sum(is_first::integer) over (partition by person order by start_ms), 0) as run_no
    from paused
),

songs as (
    select
        person,
        run_no,
        song,
        min(start_ms) as start_ms,
        arg_min(mention_id, rank) as mention_id,
        arg_min(source_id, load_order) as source_id,
        arg_min(listener, stream_no) as listener,
        arg_min(lead_artist, rank) as lead_artist
    from runs
    group by person, run_no, song
),

-- An album played through says little more than its first few songs do.
varied as (
    select *
    from songs
    qualify
        row_number() over (partition by person, run_no, lead_artist order by start_ms, song)
        <= $max_songs_per_artist
),

long_enough as (
    select *
    from varied
    qualify count(*) over (partition by person, run_no) >= $min_songs
),

-- A few people play the same songs every day, and would outweigh everyone else.
limited as (
    select *
    from long_enough
    qualify row_number() over (partition by person, song order by start_ms) <= $max_repeats
),

-- The topic of a long run changes, so it is cut into equal parts.
parted as (
    select
        *,
        count(*) over whole as song_count,
        (row_number() over (whole order by start_ms, song) - 1)
        * ceil(song_count / $max_songs)::integer // song_count as part_no
    from limited
    window whole as (partition by person, run_no)
)

select
    hash(person, run_no, part_no) as session,
    song,
    start_ms,
    mention_id,
    source_id,
    listener
from parted
where song_count >= $min_songs;
