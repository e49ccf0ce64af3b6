-- Stages given_plays as the source $source_id. Its optional columns are filled in as nulls.
create temporary view full_plays as
select
    null::varchar as album,
    null::varchar as mbid,
    null::varchar as uri,
    null::varchar as isrc,
    null::integer as duration_ms,
    null::integer as played_ms
where false
union all by name
from given_plays;

create temporary macro spelling(artists, title, mbid, uri) as hash(artists, title, mbid, uri);

create temporary table played_tracks as
with spellings as (
    select
        spelling(artists, title, mbid, uri) as spelling,
        any_value(columns('^(artists|title|mbid|uri)$')),
        min(columns('^(album|isrc|duration_ms)$'))
    from full_plays
    where uri is not null or artists[1] != '' and title != ''
    group by spelling(artists, title, mbid, uri)
)

-- MusicBrainz's spelling is ordered first, so that it becomes the track's name.
select
    *,
    len(artists) = 1 and mbid is null as may_be_joint,
    row_number() over (order by mbid is null, spelling) - 1 as track_no
from spellings;

insert into staged_tracks by name
select
    columns(* exclude (spelling, artists, mbid, isrc)),
    artists[1] as artist,
    true as is_play
from played_tracks;

insert into staged_facts by name
select
    $source_id as source_id,
    track_no,
    artists,
    mbid,
    isrc,
    uri is null as by_name
from played_tracks;

insert into staged_plays by name
select
    $source_id as source_id,
    concat($source_id, '/', plays.listener) as listener,
    plays.played_at,
    plays.played_ms,
    played_tracks.track_no
from full_plays as plays
inner join played_tracks
    on spelling(plays.artists, plays.title, plays.mbid, plays.uri) = played_tracks.spelling;

drop table played_tracks;
