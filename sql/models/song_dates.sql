-- What the dates of playlists and sessions tell of each song: its year, and whether it is trending.
create or replace temporary table playlist_dates as
select
    indexed.playlist_no,
    named.modified_at::date as day,
    indexed.tracks
from serving.playlists as indexed
inner join main.playlists as named on indexed.playlist_id = named.playlist_id;

-- Empty unless the playlists span several months, without which no date tells songs apart.
create or replace temporary view dated_entries as
with _entries as (
    select
        playlist_no,
        day,
        unnest(tracks) as track_no
    from playlist_dates
    where
        (select count(distinct date_trunc('month', _all.day)) >= 3 from playlist_dates as _all)
        -- playlist_no is shuffled, so this is a uniform sample of a large catalog.
        and playlist_no < 100000
)

select
    _entries.playlist_no,
    _entries.day,
    date_trunc('month', _entries.day) as month,
    tracks.song_no,
    tracks.year
from _entries
inner join serving.tracks on _entries.track_no = tracks.track_no;

-- One row per song without a release year, whose first appearance is likely to be its release.
create or replace table serving.estimated_years as
with _entries as materialized (select * from dated_entries),

_known as (select max(year) as latest_year from serving.tracks),

-- A playlist of old songs is more likely to introduce another old song than a new one.
_contexts as (
    select
        playlist_no,
        count(*) filter (where year >= least(year(day), latest_year) - 6) / (count(year) + 1)
            as recent_share
    from _entries
    cross join _known
    group by playlist_no
),

_song_months as (
    select
        song_no,
        month,
        avg(recent_share) as recent_share
    from _entries
    inner join _contexts using (playlist_no)
    group by song_no, month
),

_months as (
    select
        month,
        sum(count(*)) over (order by month desc) / sum(count(*)) over () as later_share
    from _song_months
    where month is not null
    group by month
),

_songs as (
    select
        song_no,
        min(month) as month,
        count(month) as month_count,
        count(month) < count(*) as is_in_undated_playlist,
        avg(recent_share) as recent_share
    from _song_months
    group by song_no
),

_tracks as (
    select
        _songs.*,
        indexed.title,
        indexed.year,
        min(least(indexed.year, year(_songs.month)))
            over (partition by coalesce(tracks.album_id, -1 - _songs.song_no)) as album_year
    from _songs
    inner join serving.tracks as indexed on _songs.song_no = indexed.track_no
    inner join main.tracks on indexed.track_id = tracks.track_id
)

select
    song_no,
    album_year::smallint as year
from _tracks
inner join _months using (month)
cross join _known
where
    _tracks.year is null
    and month_count > 1
    and not is_in_undated_playlist
    -- The probability that an older song would appear in none of the earlier months.
    and pow(later_share, month_count) < 0.05
    and album_year >= year(month) - 1
    and (recent_share >= 0.15 or latest_year is null)
    and not regexp_matches(lower(title), '[-(\[].*\b(live|vivo|remaster|(19|20)\d\d)')
order by song_no;

-- One row per song that recurs in the latest playlists: the last 500, within 90 to 365 days.
create or replace table serving.trending as
with _period as (
    select
        greatest(least(max(day) - 90, list_min(max(day, 500))), max(day) - 365) as first_day,
        max(day) as last_day
    from playlist_dates
),

_songs as (
    select
        song_no,
        -- Counting weeks discounts a listener who has a song on repeat.
        count(distinct date_trunc('week', day)) filter (where day >= first_day) as week_count,
        count(distinct playlist_no) filter (where day >= first_day) as recent_count,
        count(distinct playlist_no) as total_count,
        min(day) filter (where day >= first_day) as first_day,
        max(day) as last_day
    from dated_entries
    cross join _period
    group by song_no
)

select
    _songs.song_no,
    _songs.recent_count::integer as recent_count,
    (
        sqrt(week_count * recent_count / total_count) * pow(ln(1 + artists.entry_count), 2)
    )::float as score,
    _songs.first_day,
    _songs.last_day
from _songs
inner join serving.tracks on _songs.song_no = tracks.track_no
inner join serving.artists on tracks.artist_no = artists.artist_no
where _songs.recent_count > 1
order by score desc, _songs.song_no asc;

update serving.tracks set year = estimated_years.year
from serving.estimated_years
where tracks.song_no = estimated_years.song_no;

drop view dated_entries;

drop table playlist_dates;
