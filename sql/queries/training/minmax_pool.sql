-- The titled songs with audio features in a deterministic sample of $playlists playlists.
with sampled as (
    select playlist_no
    from serving.playlists
    order by hash(playlist_id)
    limit $playlists
),

entries as (
    select unnest(playlists.tracks) as track_no
    from serving.playlists
    semi join sampled on playlists.playlist_no = sampled.playlist_no
)

select min(tracks.track_no) as track_no
from serving.tracks
semi join entries on tracks.track_no = entries.track_no
inner join serving.scaled_audio on tracks.track_no = scaled_audio.track_no
where scaled_audio.has_audio and tracks.title is not null
group by tracks.song_no
order by track_no;
