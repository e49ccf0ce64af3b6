create or replace view song_artist_similarities as
with song_pairs as (
    select
        tracks.track_id,
        tracks.artist_no as own_artist_no,
        neighbours.term_no,
        unnest(neighbours.song_nos) as song_no,
        unnest(neighbours.costs) as cost,
        unnest(neighbours.distances) as distance
    from serving.neighbours
    inner join serving.tracks on neighbours.term_no = internal.encode_term('song', tracks.track_no)
),

pairs as (
    select
        song_pairs.track_id,
        song_pairs.term_no,
        tracks.artist_no,
        exp(-min(song_pairs.cost::integer + song_pairs.distance) / 16) as score
    from song_pairs
    inner join serving.tracks on song_pairs.song_no = tracks.track_no
    where tracks.artist_no is distinct from song_pairs.own_artist_no
    group by song_pairs.track_id, song_pairs.term_no, tracks.artist_no
)

select
    pairs.track_id,
    artists.artist_ids[1] as similar_artist_id,
    pairs.score,
    -- The stored counts are per song, and a playlist may hold several songs of the artist.
    len(list_intersect(song_terms.playlist_nos, artist_terms.playlist_nos))::integer
        as shared_playlists
from pairs
inner join serving.artists using (artist_no)
inner join serving.terms as song_terms on pairs.term_no = song_terms.term_no
inner join serving.terms as artist_terms
    on internal.encode_term('artist', pairs.artist_no) = artist_terms.term_no;

comment on view song_artist_similarities is
'One row per song and each artist of its nearest songs, except its own artist.';
comment on column song_artist_similarities.track_id is 'The song, as in songs.track_id.';
comment on column song_artist_similarities.similar_artist_id is
'An artist near it; the lowest id, if they have several.';
comment on column song_artist_similarities.score is
'The highest score of the artist''s songs in song_similarities.';
comment on column song_artist_similarities.shared_playlists is
'How many playlists and sessions hold both. For a very common song or artist, in a sample.';
