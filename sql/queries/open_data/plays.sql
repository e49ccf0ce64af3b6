-- Converts fresh_listens to plays. Listeners are renumbered by their first listen of the day.
create or replace temporary table named_plays as
with listeners as (
    select
        user_id,
        row_number() over (order by min(played_at), user_id) as listener
    from fresh_listens
    anti join flooding_users using (user_id)
    group by user_id
)

select
    listeners.listener,
    fresh_listens.played_at,
    coalesce(split_credits.artists, [fresh_listens.credit]) as artists,
    fresh_listens.title,
    fresh_listens.album,
    fresh_listens.mbid::varchar as mbid,
    hash(lower(artists[1]), lower(fresh_listens.title)) as song
from fresh_listens
inner join listeners using (user_id)
left join split_credits using (credit, artist_mbids)
where
    length(fresh_listens.credit) between 1 and $max_name_length
    and length(fresh_listens.title) between 1 and $max_name_length;

-- Most songs of a day have one listener, and add size but little signal. Beyond the top songs, only
-- recordings that are already in the catalog are kept.
create or replace temporary table dumped_plays as
with songs as (
    select
        song,
        count(distinct listener) as listeners,
        count(mbid) > 0 as is_identified,
        min(lower(artists[1])) as artist
    from named_plays
    group by song
),

top_songs as (
    select song
    from songs
    order by
        listeners desc, is_identified desc, sum(listeners) over (partition by artist) desc, song asc
    limit $max_songs
)

select
    listener,
    played_at,
    artists,
    title,
    album,
    mbid
from named_plays
where
    song in (select top_songs.song from top_songs)
    or mbid in (select existing.identifier from stored.track_identifiers as existing);
