-- One row per source, with its playlist, entry, track and rejected row counts.
with playlist_counts as (
    select
        source_id,
        count(*) as playlists,
        sum(num_tracks) as entries
    from playlists
    group by source_id
),

track_counts as (
    select
        source_id,
        count(*) as tracks
    from source_tracks
    group by source_id
),

rejection_counts as (
    select
        source_id,
        count(*) as rejected
    from rejected_rows
    group by source_id
)

select
    source_id,
    sources.name,
    strftime(sources.loaded_at, '%Y-%m-%d %H:%M') as loaded_at,
    coalesce(playlist_counts.playlists, 0) as playlists,
    coalesce(playlist_counts.entries, 0) as entries,
    coalesce(track_counts.tracks, 0) as tracks_described,
    coalesce(rejection_counts.rejected, 0) as rejected
from sources
left join playlist_counts using (source_id)
left join track_counts using (source_id)
left join rejection_counts using (source_id)
order by source_id;
