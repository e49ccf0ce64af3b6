-- Entries with audio features and the type of their playlist; every fifth playlist is for testing.
with sampled as (
    select
        playlist_id,
        playlist_type,
        row_number() over (order by hash(playlist_id)) % 5 = 0 as is_test
    from (
        select
            playlist_id,
            playlist_type
        from serving.playlist_clusters
        where playlist_type is not null
        order by hash(playlist_id)
        limit $songs
    ) as with_type
),

entries as (
    select
        sampled.playlist_id,
        sampled.playlist_type,
        sampled.is_test,
        unnest(playlists.tracks) as track_no
    from serving.playlists
    inner join sampled on playlists.playlist_id = sampled.playlist_id
)

select
    entries.track_no,
    entries.playlist_type,
    entries.is_test
from entries
inner join serving.scaled_audio on entries.track_no = scaled_audio.track_no
where scaled_audio.has_audio
order by hash(entries.playlist_id, entries.track_no)
limit $songs;
