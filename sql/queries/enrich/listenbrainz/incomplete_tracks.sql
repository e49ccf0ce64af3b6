-- One row per track with a MusicBrainz id.
create or replace temporary table incomplete_tracks as
with recordings as (
    select
        track_id,
        min(identifier) as mbid
    from catalog.stored.track_identifiers
    where kind = 'musicbrainz'
    group by track_id
)

select
    track_id,
    recordings.mbid,
    tracks.popularity,
    tracks.uri is null as lacks_uri
from recordings
inner join catalog.main.tracks using (track_id);
