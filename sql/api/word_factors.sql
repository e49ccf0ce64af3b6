create or replace view word_factors as
select
    words.word,
    list_transform(factors.steps::float[], lambda steps: steps * factors.step) as factors
from serving.factors
inner join serving.words on factors.number = words.word_no
where factors.kind = 'word';
comment on view word_factors is 'ALS factors: one row per common word in playlist titles.';
comment on column word_factors.word is 'The word, as title_words returns it.';
comment on column word_factors.factors is 'The latent vector; compare with list_cosine_similarity.';
