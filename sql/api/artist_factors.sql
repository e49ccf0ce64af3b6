create or replace view artist_factors as
select
    artists.artist_ids[1] as artist_id,
    list_transform(factors.steps::float[], lambda steps: steps * factors.step) as factors
from serving.factors
inner join serving.artists on factors.number = artists.artist_no
where factors.kind = 'artist';
comment on view artist_factors is
'ALS factors: one row per artist with enough playlists to learn from.';
comment on column artist_factors.artist_id is 'The artist.';
comment on column artist_factors.factors is
'The latent vector; compare with list_cosine_similarity.';
