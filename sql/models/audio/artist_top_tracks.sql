-- One row per artist: the most popular song and track, preferring a track with audio features.
create or replace table serving.artist_top_tracks as
select
    tracks.artist_no,
    arg_min(tracks.track_no, (not scaled_audio.has_audio, tracks.track_no)) as track_no,
    min(tracks.song_no) as song_no
from serving.tracks
inner join serving.scaled_audio on tracks.track_no = scaled_audio.track_no
where tracks.artist_no is not null
group by tracks.artist_no
order by tracks.artist_no;
