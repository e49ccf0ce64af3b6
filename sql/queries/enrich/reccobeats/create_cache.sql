-- The response cache, a file beside the catalog: one row per track requested from ReccoBeats. href
-- and every feature are null for an unknown track.
create table if not exists answers (
    spotify_id varchar primary key,
    asked_at timestamptz not null,
    href varchar,
    acousticness double,
    danceability double,
    energy double,
    instrumentalness double,
    key double,
    liveness double,
    loudness double,
    mode double,
    speechiness double,
    tempo double,
    valence double
);

create table if not exists isrc_answers as
select
    spotify_id as isrc,
    columns(* exclude (spotify_id))
from answers
where false;

delete from answers
where epoch(asked_at) < $expired_before;
delete from isrc_answers
where epoch(asked_at) < $expired_before;
