-- The metadata coverage of the 5,000 most popular tracks, which dominate recommendations.
with _head as (
    select
        tracks.genres,
        scaled_audio.energy
    from serving.tracks
    left join serving.scaled_audio
        on tracks.track_no = scaled_audio.track_no and scaled_audio.track_no < 5000
    where tracks.track_no < 5000
)

select
    (select count(*) from serving.playlists) as playlist_count,
    count(energy) >= 0.3 * count(*) as has_audio,
    count(genres) >= 0.5 * count(*) as has_genres
from _head;
