-- Every track's dense ids, in the order of track_no. -1 encodes null.
select
    numbered.track_id,
    numbered.song_no,
    coalesce(numbered.artist_no, -1) as artist_no,
    coalesce(tracks.album_id, -1) as album_no,
    coalesce(right(numbered.uri, 22), '') as spotify_id
from serving.tracks as numbered
inner join main.tracks using (track_id)
order by numbered.track_no;
