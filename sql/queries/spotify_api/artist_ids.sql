-- One row per Spotify id of an artist. An artist's id with the most tracks is the last.
with _artist_nos as (
    select
        artist_no,
        unnest(artist_ids) as artist_id
    from serving.artists
),

_track_counts as (
    select
        artist_id,
        count(*) as track_count
    from main.tracks
    group by artist_id
)

select
    split_part(artists.uri, ':', 3) as spotify_id,
    _artist_nos.artist_no
from main.artists
inner join _artist_nos using (artist_id)
left join _track_counts using (artist_id)
where starts_with(artists.uri, 'spotify:artist:')
order by _track_counts.track_count asc nulls first, artists.uri asc;
