create or replace view track_factors as
select
    tracks.track_id,
    list_transform(factors.steps::float[], lambda steps: steps * factors.step) as factors
from serving.factors
inner join serving.tracks on factors.number = tracks.track_no
where factors.kind = 'song';
comment on view track_factors is
'ALS factors: one row per song with enough playlists to learn from.';
comment on column track_factors.track_id is 'The song''s most popular track.';
comment on column track_factors.factors is
'The latent vector; compare with list_cosine_similarity.';
