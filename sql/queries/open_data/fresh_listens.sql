-- The rows of one daily dump that were played around that day, excluding imported history.
-- An unmapped row has unverified ids from its client, so those are set to null.
create or replace temporary table fresh_listens as
select
    user_id,
    listened_at::timestamp as played_at,
    trim(artist_name) as credit,
    trim(recording_name) as title,
    nullif(trim(release_name), '') as album,
    if(artist_credit_id is null, null, try_cast(recording_mbid as uuid)) as mbid,
    if(artist_credit_id is null, null, try_cast(artist_credit_mbids as uuid[])) as artist_mbids
from read_parquet($paths)
where
    listened_at between created - to_days($max_delay_days) and created + interval 1 hour;

-- One row per day on which a user exceeded the maximum plausible listen count.
create or replace temporary table flooding_users as
select user_id
from fresh_listens
group by user_id, played_at::date
having count(*) > $max_daily_listens;
