-- The readers' output, before it is stored. Each table refers to tracks by track_no.
create temporary table staged_tracks as
select
    mention_id as track_no,
    columns('^(uri|title|(artist|album)(_uri)?|duration_ms|credit|may_be_joint|is_play)$')
from stored.mentions
where false;

create temporary table staged_facts as
select
    mention_id as track_no,
    columns(* exclude (mention_id, position, guests, guest_uris)),
    guests as artists,
    guest_uris as artist_uris
from stored.source_facts
where false;

create temporary table staged_plays (
    source_id integer,
    listener varchar,
    played_at timestamp,
    is_end boolean,
    played_ms integer,
    track_no integer
);
