-- Stores the staged metadata and plays under their mentions.
insert into stored.source_facts by name
select
    columns(staged_facts.* exclude (track_no, artists, artist_uris)),
    track_no as position,
    staged_mentions.mention_id,
    if(len(staged_facts.artists) > 1, staged_facts.artists[2:], null) as guests,
    if(len(staged_facts.artists) > 1, staged_facts.artist_uris[2:], null) as guest_uris
from staged_facts
inner join staged_mentions using (track_no);

insert into stored.plays
select
    staged_plays.source_id,
    internal.stable_hash(staged_plays.listener) as listener,
    staged_mentions.mention_id,
    epoch_ms(staged_plays.played_at)
    - if(staged_plays.is_end, coalesce(staged_plays.played_ms, 0), 0) as start_ms,
    coalesce(staged_plays.played_ms, 0) as played_ms
from staged_plays
inner join staged_mentions using (track_no)
where staged_plays.played_at is not null;

drop table staged_facts;
drop table staged_plays;
