create or replace view artist_similarities as
with pairs as (
    select
        artists.artist_ids[1] as artist_id,
        unnest(artist_neighbours.artist_nos) as artist_no,
        unnest(artist_neighbours.scores) as score,
        unnest(artist_neighbours.shared_counts) as shared_count
    from serving.artist_neighbours
    inner join serving.artists using (artist_no)
)

select
    pairs.artist_id,
    artists.artist_ids[1] as similar_artist_id,
    pairs.score,
    pairs.shared_count::integer as shared_playlists
from pairs
inner join serving.artists using (artist_no);

comment on view artist_similarities is 'One row per artist and each of their nearest artists.';
comment on column artist_similarities.artist_id is
'The artist; the lowest id, if they have several.';
comment on column artist_similarities.similar_artist_id is 'An artist near them.';
comment on column artist_similarities.score is 'From 0 to 1. It is not symmetric.';
comment on column artist_similarities.shared_playlists is
'How many playlists and sessions hold both. For a very common artist, how many in a sample.';
