-- One row per track of the full catalog, with its playlist count in the training set.
create table track_stats as
with counts as (
    select
        track_id,
        playlist_count
    from scratch.serving.tracks
)

select
    tracks.track_id,
    tracks.artist_id,
    -- The id by which hits are counted: under top-ten, any recording of a song is a hit.
    if(
        getvariable('protocol') = 'top-ten' and tracks.song_key is not null,
        min(tracks.track_id) over (partition by tracks.song_key),
        tracks.track_id
    ) as item_id,
    coalesce(counts.playlist_count, 0) as playlist_count
from source.tracks
left join counts on tracks.track_id = counts.track_id;
