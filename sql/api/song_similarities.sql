create or replace view song_similarities as
with pairs as (
    select
        tracks.track_id,
        unnest(neighbours.song_nos) as song_no,
        unnest(neighbours.costs) as cost,
        unnest(neighbours.distances) as distance,
        unnest(neighbours.shared_counts) as shared_count
    from serving.neighbours
    inner join serving.tracks on neighbours.term_no = internal.encode_term('song', tracks.track_no)
)

select
    pairs.track_id,
    tracks.track_id as similar_track_id,
    exp(-(pairs.cost::integer + pairs.distance) / 16) as score,
    pairs.shared_count::integer as shared_playlists
from pairs
inner join serving.tracks on pairs.song_no = tracks.track_no;

comment on view song_similarities is 'One row per song and each of its nearest songs.';
comment on column song_similarities.track_id is 'The song, as in songs.track_id.';
comment on column song_similarities.similar_track_id is 'A song near it, as in songs.track_id.';
comment on column song_similarities.score is 'Higher is nearer. It is not symmetric.';
comment on column song_similarities.shared_playlists is
'How many playlists and sessions hold both. For a very common song, how many in a sample.';
